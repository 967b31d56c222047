"""Writes the pages of the manual that come from the code. `make docs` runs it."""

import inspect
import re
from pathlib import Path

import typer

import confusion
from confusion import frames, report
from confusion._cli.catalogue import facts, families
from confusion._cli.main import app
from confusion._jobs.flags import FLAGS
from confusion._options.option import choices_of

ROOT = Path(__file__).parents[1]
CHOICES = {flag.field: "|".join(choices_of(flag.kind) or ()) for flag in FLAGS}
COMMANDS_INTRO = """\
# Commands

This page comes from the commands' own help: run `make docs` after changing a flag. The flags of
`confusion report` are also the keys of [a job](jobs.md), with `_` in place of `-`."""
FUNCTIONS_INTRO = """\
# Functions

`make docs` fills this page from the docstrings, and writes it to `site/functions.html`.
The metrics have [a page of their own](metrics.md)."""
METRICS_INTRO = """\
# Metrics

This page comes from the catalogue: run `make docs` after changing a metric.

Each name is a function in `confusion`, and a name for `--metric`, rules and `cf.lookup`. The other
names work in `lookup`; `sensitivity`, `ppv` and `npv` are functions too. A metric of **one class**
takes a `Counts`, one of **all classes** a `Matrix` or a `Counts`, one of **scores** a `Scores`, one
of **probabilities** a `Probabilities`, and one of **several labels** a `Multilabel`.
In the formulas, n is all rows and q the number of classes. A zero denominator gives `nan`, never 0.
See [coming from scikit-learn or PyCM](peers.md) for their names."""


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def metrics_page():
    yield METRICS_INTRO
    for title, metrics in families().items():
        yield f"## {title}"
        rows = ([f"`{m.name}`", m.meaning, *facts(m).values()] for m in metrics)
        yield table(["Name", "Meaning", *facts(metrics[0])], rows)


def as_text(help_text):
    return re.sub(r"[*<]", lambda sign: "&lt;" if sign[0] == "<" else "\\*", help_text or "")


def usage(parameter):
    if not parameter.opts[0].startswith("-"):
        return f"`{parameter.metavar}`"
    value = "" if parameter.is_flag else parameter.metavar or CHOICES.get(parameter.name) or "VALUE"
    return f"`{', '.join(parameter.opts)} {value}".strip() + "`"


def commands_page():
    yield COMMANDS_INTRO
    for name, command in typer.main.get_command(app).commands.items():
        yield f"## confusion {name}"
        yield as_text(inspect.cleandoc(command.help))
        sections = {}
        for parameter in command.params:
            title = parameter.rich_help_panel if name == "report" else None
            sections.setdefault(title, []).append([usage(parameter), as_text(parameter.help)])
        for title, rows in sections.items():
            if title:
                yield f"### {title}"
            yield table(["Give", "Meaning"], rows)


def functions_page():
    """A class shows only the members that are promised, which the public surface lists."""
    yield FUNCTIONS_INTRO
    promised = (ROOT / "tests/public_surface.txt").read_text()
    for module in (confusion, frames, report):
        yield f"## {module.__name__}"
        values = {name: getattr(module, name) for name in module.__all__}
        for name in filter(lambda name: inspect.isfunction(values[name]), values):
            yield f"::: {module.__name__}.{name}"
        for name in filter(lambda name: inspect.isclass(values[name]), values):
            members = ", ".join(re.findall(rf"^{name}\.(\w+)", promised, re.MULTILINE))
            yield f"::: {module.__name__}.{name}\n    options: {{members: [{members}]}}"


def pages():
    """The text of each page, by its file."""
    makers = {
        "metrics": metrics_page,
        "commands": commands_page,
        "functions": functions_page,
    }
    return {ROOT / f"docs/{name}.md": "\n\n".join(make()) + "\n" for name, make in makers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
