"""`confusion plan`: from its flags to guessed counts, and from a plan to words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from confusion._base.errors import InputError, suggestion
from confusion._base.labels import number_of
from confusion._base.sums import summed
from confusion._base.text import aligned, amount, as_percent, exact, listing, plural, quoted
from confusion._counts.cells import Cells
from confusion._counts.counts import Counts
from confusion._counts.groups import key_text
from confusion._counts.matrix import YES_OR_NO, Matrix
from confusion._counts.strata import Strata, Stratum
from confusion._evaluate.label_plan import LabelPlan
from confusion._metrics.catalogue import lookup
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.phrases import figure
from confusion._result.sampling import IN_ROWS
from confusion.frames._sizes import open_sizes

_RIGHT, _WRONG = (True, True), (True, False)
_ANY_RATE = 0.5  # for a rate that was not guessed, since the metrics do not depend on it


@dataclass(frozen=True, kw_only=True)
class Guesses:
    """The rates that the user expects. `accuracy` is a rate, or texts like STRATUM=RATE."""

    accuracy: Sequence[str] = ()
    recall: float | None = None
    specificity: float | None = None
    prevalence: float | None = None
    sizes: str | None = None

    @property
    def metrics(self) -> list[str]:
        """What is planned for, unless --metric says."""
        return [name for name in ("recall", "specificity") if getattr(self, name) is not None] or [
            "accuracy"
        ]

    def counts(self, metrics: Sequence[str]) -> Counts | Matrix:
        if self.accuracy:
            if any(lookup(name).name not in ("accuracy", "error_rate") for name in metrics):
                raise InputError(
                    "A guess of --accuracy plans for accuracy alone. For other metrics, guess "
                    "--recall, --specificity and --prevalence."
                )
            return self._of_strata(self.sizes) if self.sizes else self._of_accuracy()
        if self.sizes:
            raise InputError(
                "With --sizes, guess each stratum's accuracy, as in --accuracy forest=0.9."
            )
        names = {lookup(name).name for name in metrics}
        needed = [
            "prevalence",
            *sorted(names if names <= {"recall", "specificity"} else {"recall", "specificity"}),
        ]
        if lacking := [f"--{name}" for name in needed if getattr(self, name) is None]:
            raise InputError(
                f"To plan for {listing(metrics)}, name a stored result, or guess "
                f"{listing(lacking)}. For accuracy alone, --accuracy will do."
            )
        positives, found, cleared = (
            _ANY_RATE if getattr(self, name) is None else _share(getattr(self, name), name)
            for name in ("prevalence", "recall", "specificity")
        )
        negatives = 1 - positives
        return Counts(
            tp=positives * found,
            fp=negatives * (1 - cleared),
            fn=positives * (1 - found),
            tn=negatives * cleared,
        )

    def _of_accuracy(self) -> Counts:
        if len(self.accuracy) > 1 or "=" in self.accuracy[0]:
            raise InputError("Guesses for several strata need their --sizes.")
        right = _share(self.accuracy[0], "accuracy")
        return Counts(tp=right, fp=0, fn=1 - right, tn=0)

    def _of_strata(self, path: str) -> Matrix:
        """Counts in which every row is positive, so that a miss stands for any error."""
        sizes, _ = open_sizes(path, Path(), EvaluationReading(), ())
        guessed = {
            name.strip(): rate for name, _, rate in (text.rpartition("=") for text in self.accuracy)
        }
        names = {key_text(key): key for key, size in sizes.by_key.items() if size}
        if unknown := sorted(guessed.keys() - names.keys() - {""}):
            raise InputError(
                f"{sizes.name} has no stratum {quoted(unknown[0])}. {suggestion(unknown[0], names)}"
            )
        rows = {}
        for name, key in names.items():
            if name not in guessed and "" not in guessed:
                raise InputError(
                    f"Guess the accuracy of {quoted(name)} too, as in --accuracy "
                    f"{quoted(f'{name}=0.9')}."
                )
            right = _share(guessed.get(name) or guessed[""], "accuracy")
            size = sizes.by_key[key]
            # As if from so large a sample that the guess is all but certain.
            stratum = Stratum(key, size, max(size, 1e6), sizes.unit == IN_ROWS)
            rows[stratum] = {
                _RIGHT: right * stratum.labelled,
                _WRONG: (1 - right) * stratum.labelled,
            }
        weights = summed(
            (cell, count * stratum.size / stratum.labelled)
            for stratum, cells in rows.items()
            for cell, count in cells.items()
            if count
        )
        cells: Cells[Any] = Cells(weights, weights, weights, strata=Strata(rows))
        return Matrix(YES_OR_NO, cells)


def _share(value: float | str, name: str) -> float:
    share = number_of(value)
    if share is None or not 0 <= share <= 1:
        raise InputError(f"--{name} is a share from 0 to 1, such as 0.9, not {quoted(value)}.")
    return share


def plans_in_words(plans: Sequence[LabelPlan]) -> str:
    paragraphs = list(map(_described, plans))
    if len(plans) > 1 and not plans[0].strata:
        paragraphs.append(
            f"For all of these, take {plural(max(plan.labels for plan in plans), 'label')}."
        )
    return "\n\n".join(paragraphs)


def _described(plan: LabelPlan) -> str:
    metric = lookup(plan.metric)
    lines = [
        f"{metric.title}: take {plural(plan.labels, 'label')}. If it is near "
        f"{figure(plan.value, metric)}, its {as_percent(plan.level)} interval will then be about "
        f"{exact(plan.width)} wide."
    ]
    if plan.clusters:
        lines.append(f"That is {amount(plan.clusters)} clusters, sentences or images like these.")
    if plan.buderer is not None:
        lines.append(
            "Buderer's formula (1996), which uses the normal approximation, gives "
            f"{amount(plan.buderer)}."
        )
    if plan.strata:
        rows = [
            [key_text(quota.key), amount(quota.size), amount(quota.labels)] for quota in plan.strata
        ]
        lines += [
            "Choose them at random within each stratum (Neyman allocation):",
            aligned([["Stratum", "Size", "Labels"], *rows]),
        ]
    return "\n".join(lines)
