"""Which options need, and which rule out, each other. All this is known before any data is read."""

from dataclasses import fields
from itertools import product
from typing import Any

from confusion._base.errors import InputError
from confusion._options.option import Option

# (flags, other flags, message): none of the flags may be used with any of the other flags.
_APART = (
    (
        "score probabilities",
        "probabilities confidence",
        "{} and {} each say how sure the model is. Give one of them.",
    ),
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
        "on where time id explore bins by cluster weight count actual predicted baseline model "
        "score baseline-score probabilities confidence no-actual judge",
        "matrix-rows",
        "A finished matrix has no rows or columns to name, so {} cannot be used with {}.",
    ),
    (
        "on actual baseline model baseline-score ignore invalid explore id confidence keep cost-fp",
        "no-actual",
        "{} needs the truth, so it cannot be used with {}.",
    ),
    (
        "positive favourable cost-fp score probabilities confidence baseline model baseline-score "
        "multilabel no-actual invalid explore sampled-by sizes judge",
        "background spans boxes",
        "{} is for rows that each have a class, and not for the matched objects of {}.",
    ),
    ("spans matrix-rows", "boxes spans", "{} and {} each say what the input is. Give one of them."),
    (
        "weight cluster multilabel no-actual ignore explore",
        "sampled-by sizes judge",
        "The intervals of a labelled sample cannot allow for {}, so it cannot be used with {}.",
    ),
    (
        "where judge",
        "sizes",
        "{} needs the rows that were not labelled too. Keep them in the input, and use "
        "--sampled-by in place of {}.",
    ),
    ("reverse-score", "no-actual", "In place of {}, give {} a --threshold and --favourable 0."),
    ("probabilities", "no-actual", "In place of {}, give {} one class's column as --score."),
)
# (flag, other flags, message): the flag needs at least one of the other flags.
_NEEDS = (
    ("logits", "probabilities", "--logits says what the --probabilities are. Name their columns."),
    (
        "latest",
        "on",
        "--latest chooses among rows of the truth. Add --truth and --on.",
    ),
    ("reverse-score", "score", "--reverse-score says how to read a --score. Name that column."),
    (
        "reverse-score",
        "threshold predicted",
        "With --reverse-score, say where positive ends with --threshold, or name --predicted.",
    ),
    ("sequence", "spans", "--sequence gathers tokens into sentences. Add --spans."),
    ("scheme", "spans", "--scheme says how tags mark spans. Add --spans."),
    ("iou", "boxes", "--iou says when two boxes match. Add --boxes."),
    ("box-format", "boxes", "--box-format says how boxes are written. Add --boxes."),
    ("every", "time", "--every says how long a period is. Name the dates with --time."),
    (
        "threshold",
        "score probabilities boxes",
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
    """Raises for the first option that conflicts with another, or lacks one that it needs."""
    in_use = _flags_in_use(options)
    for flags, other_flags, message in _APART:
        for flag, other_flag in product(flags.split(), other_flags.split()):
            if flag != other_flag and flag in in_use and other_flag in in_use:
                raise InputError(message.format(f"--{flag}", f"--{other_flag}"))
    for flag, other_flags, message in _NEEDS:
        if flag in in_use and in_use.isdisjoint(other_flags.split()):
            raise InputError(message)
    _check_special_cases(options, in_use)


def _flags_in_use(options: Any) -> set[str]:
    """The flags, without their leading dashes, of the options that differ from their default."""
    return {
        (field.metadata[Option].flag or field.name).replace("_", "-")
        for field in fields(options)
        if _differs(getattr(options, field.name), field.default)
    }


def _differs(value: object, default: object) -> bool:
    """A frame is never compared, since `!=` would give another frame."""
    return value is not None if default is None else value != default


def _check_special_cases(options: Any, in_use: set[str]) -> None:
    """The conflicts that depend on an option's value, or on three options at once."""
    if "invalid" in in_use and in_use & {"score", "probabilities"} and "predicted" not in in_use:
        raise InputError("--invalid is about a column of answers. Name it with --predicted.")
    if options.invalid == "drop" and in_use & {"probabilities", "confidence"}:
        raise InputError("With probabilities or confidence, --invalid is error or wrong.")
    if in_use >= {"relabel", "probabilities"} and in_use.isdisjoint(["label", "multilabel"]):
        first, *others = options.probabilities
        if not (others or "*" in first):
            raise InputError(
                "--relabel needs a column for each class in --probabilities, and not one."
            )
    if in_use >= {"judge", "probabilities"} and "predicted" not in in_use:
        raise InputError("With --judge, --probabilities need a column of --predicted classes too.")
    if "matrix-rows" in in_use and options.sampled_by not in ((), ("actual",), ("predicted",)):
        raise InputError("With --matrix-rows, --sampled-by is either actual or predicted.")
    if in_use >= {"predicted", "threshold"} and "boxes" not in in_use:
        raise InputError(
            "--predicted and --threshold each say what was predicted. Give one of them."
        )
    needless = in_use & {"predicted", "label", "relabel"}
    if in_use >= {"no-actual", "score"} and needless:
        raise InputError(
            f"With --no-actual, a --score is itself the decision, so it takes no --{min(needless)}."
        )
