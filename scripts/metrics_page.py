"""Prints docs/metrics.md from the catalogue. `make docs` runs it."""

from confusion._cli.catalogue import facts, families

INTRO = """\
# Metrics

This page comes from the catalogue: run `make docs` after changing a metric.

Each name is a function in `confusion`, and a name for `--metric`, rules and `cf.lookup`. The other
names work in `lookup`; `sensitivity`, `ppv` and `npv` are functions too. A metric of **one class**
takes a `Counts`, one of **all classes** a `Matrix` or a `Counts`, one of **scores** a `Scores`, one
of **probabilities** a `Probabilities`, and one of **several labels** a `Multilabel`.
In the formulas, n is all rows and q the number of classes. A zero denominator gives `nan`, never 0.
See [coming from scikit-learn or PyCM](peers.md) for their names."""


def page():
    lines = [INTRO]
    for title, metrics in families().items():
        headings = ["Name", "Meaning", *facts(metrics[0])]
        lines += [
            "",
            f"## {title}",
            "",
            f"| {' | '.join(headings)} |",
            "| --- " * len(headings) + "|",
        ]
        for metric in metrics:
            cells = [f"`{metric.name}`", metric.meaning, *facts(metric).values()]
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page())
