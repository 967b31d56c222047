"""The options that say how rows become counts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal

from confusion._arrays.ignore import ignored_labels
from confusion._base.errors import InputError, UsageError
from confusion._base.floats import as_written
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label, as_text, classes_of
from confusion._base.text import listing
from confusion._counts.matrix import Axis
from confusion._options.option import as_tuple, check_choices, option

COLUMNS, LABELS, FILES, SCORES = "Columns", "Labels", "Files", "Scores and probabilities"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What it takes to count one matrix."""

    actual: str | None = option(
        None, "The column of true classes. Found unaided if it has a usual name.", COLUMNS, "COL"
    )
    predicted: str | None = option(None, "The column of the model's classes.", COLUMNS, "COL")
    weight: str | None = option(None, "A column that says how much a row matters.", COLUMNS, "COL")
    count: str | None = option(
        None, "A column that says how many rows a row stands for.", COLUMNS, "COL"
    )
    cluster: str | None = option(
        None,
        "Rows with the same value here, such as a patient or a prompt, are not independent.",
        COLUMNS,
        "COL",
    )
    labels: Sequence[Label] | None = option(
        None,
        "A class; repeat it to declare them all, in order. Any other label is then an error.",
        LABELS,
        "LABEL",
        flag="label",
        written=list[Label],
    )
    ignore: Sequence[Label] = option(
        (),
        "Leave out the rows with this actual label, such as -100 or 255. Can be repeated.",
        LABELS,
        "LABEL",
        written=list[Label],
    )
    missing: Literal["error", "drop"] = option(
        "error", "What to do with a row that lacks a label.", LABELS
    )
    null: Sequence[str] = option(
        (), "A word that means missing. Can be repeated.", LABELS, "WORD", written=list[Label]
    )
    spellings: Literal["merge", "keep"] | None = option(
        None, "What to do with near-twins, such as Male and male, in one column.", LABELS
    )
    encoding: str = option("utf-8", "The encoding of text files.", FILES, "NAME")
    quotes: Literal["trust", "literal"] | None = option(
        None,
        "For CSV whose quotes enclose lines that look like rows: trust them to enclose a field, "
        "or take every quote as a literal character.",
        FILES,
    )
    sheet: str | None = option(None, "The sheet of an xlsx file.", FILES, "NAME")
    matrix_rows: Axis | None = option(
        None, "The file is a finished matrix, and its rows are these classes.", FILES
    )

    def __post_init__(self) -> None:
        check_choices(self)
        _name_columns(self, "actual", "predicted", "weight", "count", "cluster")
        object.__setattr__(self, "ignore", ignored_labels(self.ignore))
        object.__setattr__(self, "null", tuple(map(str, as_tuple(self.null))))
        if self.labels is not None:
            object.__setattr__(self, "labels", classes_of((), self.labels).labels)


@dataclass(frozen=True, kw_only=True)
class GroupReading(Reading):
    """What it takes to count a matrix for each group."""

    by: Sequence[str] = option(
        (),
        "A column to break the results down by. Several are taken alone and all crossed.",
        COLUMNS,
        "COL",
        written=list[str],
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "by", tuple(_column_name(c, "by") for c in as_tuple(self.by)))


@dataclass(frozen=True, kw_only=True)
class EvaluationReading(GroupReading):
    """What it takes to count everything that an evaluation can hold."""

    baseline: str | None = option(
        None, "Another model's predictions for the same rows, to compare with.", COLUMNS, "COL"
    )
    multilabel: bool = option(
        False,
        "A row can have several labels: in lists, or in 0/1 columns named by patterns such as "
        "--actual 'true_*'.",
        LABELS,
    )
    split: str | None = option(
        None, "Several labels are joined by this in one cell. Implies --multilabel.", LABELS, "TEXT"
    )
    invalid: Literal["error", "wrong", "drop"] | None = option(
        None, "What to do with a prediction that is missing, or is none of the classes.", LABELS
    )
    relabel: Mapping[Any, Any] = option(
        FrozenMap(),
        "Rename a class; those with one new name are merged. Can be repeated.",
        LABELS,
        "OLD=NEW",
        written=list[str],
    )
    score: str | None = option(
        None, "A column of scores for two classes, where higher means positive.", SCORES, "COL"
    )
    probabilities: Sequence[str] = option(
        (),
        "The columns of each class's probability, such as 'p_*'; or repeat it. Or one column: of "
        "lists in the order of --label, or for the positive class.",
        SCORES,
        "PATTERN",
        written=list[str],
    )
    logits: bool = option(False, "The --probabilities are logits.", SCORES)
    confidence: str | None = option(
        None, "A column of the model's confidence in its own prediction.", SCORES, "COL"
    )
    threshold: float | None = option(
        None,
        "A score at or above this is positive. For scores within 0 to 1, the default is 0.5.",
        SCORES,
        "T",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        _name_columns(self, "baseline", "score", "confidence")
        columns = (_column_name(each, "probabilities") for each in as_tuple(self.probabilities))
        object.__setattr__(self, "probabilities", tuple(columns))
        given = [
            f"--{name}" for name in ("score", "probabilities", "confidence") if getattr(self, name)
        ]
        if given[1:]:
            raise InputError(f"{listing(given)} each say how sure the model is. Give one of them.")
        if self.logits and not self.probabilities:
            raise InputError("--logits says what the --probabilities are. Name their columns.")
        self._check_labels()
        if self.threshold is None:
            return
        object.__setattr__(self, "threshold", float(as_written(self.threshold)))
        if not math.isfinite(self.threshold):
            raise InputError(f"A threshold is a finite number, not {self.threshold}.")
        if self.score is None and not self.probabilities:
            raise InputError("--threshold cuts a score. Name the column of scores with --score.")
        if self.predicted is not None:
            raise InputError(
                "--predicted and --threshold each say what was predicted. Give one of them."
            )

    def _check_labels(self) -> None:
        if not isinstance(self.relabel, Mapping):
            raise UsageError("relabel= takes a mapping from each old label to its new one.")
        names = ((as_text(k, "relabel"), as_text(v, "relabel")) for k, v in self.relabel.items())
        object.__setattr__(self, "relabel", FrozenMap(names))
        object.__setattr__(self, "multilabel", self.multilabel or self.split is not None)
        if self.split == "":
            raise InputError("--split needs the text that joins the labels, such as ';'.")
        for name in ("score", "confidence", "invalid", "matrix_rows", "ignore") * self.multilabel:
            if getattr(self, name):
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} is for one label a row, so not for --multilabel.")
        if self.invalid == "drop" and (self.probabilities or self.confidence):
            raise InputError("With probabilities or confidence, --invalid is error or wrong.")


def _name_columns(reading: Reading, *keywords: str) -> None:
    for keyword in keywords:
        if (given := getattr(reading, keyword)) is not None:
            object.__setattr__(reading, keyword, _column_name(given, keyword))


def _column_name(given: object, keyword: str) -> str:
    """pandas numbers the columns that have no name."""
    if isinstance(given, str):
        return given
    if isinstance(given, Integral):
        return str(given)
    remedy = "To count values that are not in a frame, use confusion.count."
    if isinstance(given, tuple):
        remedy = f"Join the levels of a MultiIndex with dots, as in 'test.label'. {remedy}"
    raise UsageError(
        f"{keyword}= takes the name of a column, not a {type(given).__name__}. {remedy}"
    )
