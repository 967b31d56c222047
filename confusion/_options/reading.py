"""The options that say how rows become counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from confusion._base.errors import InputError
from confusion._base.labels import Label, classes_of
from confusion._counts.matrix import Axis
from confusion._options.option import as_tuple, check_choices, option

COLUMNS, LABELS, FILES, SCORES = "Columns", "Labels", "Files", "Scores"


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
    labels: Sequence[Label] | None = option(
        None,
        "A class; repeat it to declare them all, in order. Any other label is then an error.",
        LABELS,
        "LABEL",
        flag="label",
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
    sheet: str | None = option(None, "The sheet of an xlsx file.", FILES, "NAME")
    matrix_rows: Axis | None = option(
        None, "The file is a finished matrix, and its rows are these classes.", FILES
    )

    def __post_init__(self) -> None:
        check_choices(self)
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
        object.__setattr__(self, "by", as_tuple(self.by))


@dataclass(frozen=True, kw_only=True)
class EvaluationReading(GroupReading):
    """What it takes to count everything that an evaluation can hold."""

    baseline: str | None = option(
        None, "Another model's predictions for the same rows, to compare with.", COLUMNS, "COL"
    )
    score: str | None = option(
        None, "A column of scores for two classes, where higher means positive.", SCORES, "COL"
    )
    threshold: float | None = option(
        None,
        "A score at or above this is positive. For scores within 0 to 1, the default is 0.5.",
        SCORES,
        "T",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold is None:
            return
        object.__setattr__(self, "threshold", float(self.threshold))
        if not math.isfinite(self.threshold):
            raise InputError(f"A threshold is a finite number, not {self.threshold}.")
        if self.score is None:
            raise InputError("--threshold cuts a score. Name the column of scores with --score.")
        if self.predicted is not None:
            raise InputError(
                "--predicted and --threshold each say what was predicted. Give one of them."
            )
