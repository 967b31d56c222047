"""Which options need, and which rule out, each other. All this is known before any data is read."""

from dataclasses import fields
from itertools import product
from typing import Any

from confusion._base.errors import InputError
from confusion._options.option import Option

# None of the first goes with any of the second. Each is named by its flag.
_APART = (
    (
        "score probabilities",
        "probabilities confidence",
        "{} and {} each say how sure the model is. Give one of them.",
    ),
    ("predicted", "threshold", "{} and {} each say what was predicted. Give one of them."),
    (
        "score confidence invalid matrix-rows ignore model baseline-score no-actual",
        "multilabel",
        "{} is for one label a row, so not for {}.",
    ),
    (
        "relabel",
        "confidence",
        "The confidence in a class is not that in a coarser one, so {} needs --probabilities in "
        "place of {}.",
    ),
    (
        "where time id explore bins by cluster weight count actual predicted baseline model score "
        "baseline-score probabilities confidence no-actual",
        "matrix-rows",
        "A finished matrix has no rows or columns to name, so {} cannot be used with {}.",
    ),
    (
        "actual baseline model baseline-score ignore invalid explore id confidence keep cost-fp",
        "no-actual",
        "{} needs the truth, so it cannot be used with {}.",
    ),
    ("probabilities", "no-actual", "In place of {}, give {} one class's column as --score."),
)
# The first needs one of the second.
_NEEDS = (
    ("logits", "probabilities", "--logits says what the --probabilities are. Name their columns."),
    ("every", "time", "--every says how long a period is. Name the dates with --time."),
    (
        "threshold",
        "score probabilities",
        "--threshold cuts a score. Name the column of scores with --score.",
    ),
    (
        "keep",
        "score probabilities confidence",
        "--keep chooses a threshold. Name the column of scores with --score.",
    ),
    (
        "baseline-score",
        "score probabilities",
        "--baseline-score is compared with the model's own. Name that column with --score.",
    ),
)


def check_together(options: Any) -> None:
    given = {
        (each.metadata[Option].flag or each.name).replace("_", "-")
        for each in fields(options)
        if getattr(options, each.name) != each.default
    }
    for firsts, seconds, message in _APART:
        for pair in product(firsts.split(), seconds.split()):
            if len(given.intersection(pair)) == 2:
                raise InputError(message.format(*(f"--{name}" for name in pair)))
    for name, others, message in _NEEDS:
        if name in given and given.isdisjoint(others.split()):
            raise InputError(message)
    if "invalid" in given and given & {"score", "probabilities"} and "predicted" not in given:
        raise InputError("--invalid is about a column of answers. Name it with --predicted.")
    if options.invalid == "drop" and given & {"probabilities", "confidence"}:
        raise InputError("With probabilities or confidence, --invalid is error or wrong.")
    if given >= {"relabel", "probabilities"} and given.isdisjoint(["label", "multilabel"]):
        first, *others = options.probabilities
        if not (others or "*" in first):
            raise InputError(
                "--relabel needs a column for each class in --probabilities, and not one."
            )
    if given >= {"no-actual", "score"} and (more := given & {"predicted", "label", "relabel"}):
        raise InputError(
            f"With --no-actual, a --score is itself the decision, so it takes no --{min(more)}."
        )
