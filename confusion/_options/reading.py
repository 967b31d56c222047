"""The options that say how rows become matrices."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from confusion._arrays.ignore import ignored_labels
from confusion._base.errors import UsageError
from confusion._base.labels import Label, classes_of
from confusion._counts.matrix import Axis
from confusion._options.option import as_tuple, check_choices, option

# The sections of --help.
COLUMNS = "Columns"
LABELS = "Labels"
FILES = "Files"
ELSEWHERE = "Truth and predictions from elsewhere"
SAMPLE = "Truth for a sample"
OBJECTS = "Entities and boxes"
SCORES = "Scores and probabilities"
WHERE = "Where and when"
GROUPS = "Groups"
MODELS = "Other models"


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
        name_columns(self, "actual", "predicted", "weight", "count", "cluster")
        object.__setattr__(self, "ignore", ignored_labels(self.ignore))
        object.__setattr__(self, "null", tuple(map(str, as_tuple(self.null))))
        if self.labels is not None:
            object.__setattr__(self, "labels", classes_of((), self.labels).labels)


@dataclass(frozen=True, kw_only=True)
class GroupReading(Reading):
    """What it takes to count a matrix for each group."""

    by: Sequence[str] = option(
        (),
        "A column to break the results down by. Several are shown apart, and then combined.",
        GROUPS,
        "COL",
        written=list[str],
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "by", column_names(self.by, "by"))


def name_columns(reading: Reading, *keywords: str) -> None:
    """Set each of these fields of `reading`, unless it is None, to its `column_name`."""
    for keyword in keywords:
        column = getattr(reading, keyword)
        if column is not None:
            object.__setattr__(reading, keyword, column_name(column, keyword))


def column_names(columns: object, keyword: str) -> tuple[str, ...]:
    return tuple(column_name(column, keyword) for column in as_tuple(columns))


def column_name(column: object, keyword: str) -> str:
    """A column's name as text. A number is allowed, since pandas numbers unnamed columns."""
    if isinstance(column, str):
        return column
    if isinstance(column, Integral):
        return str(column)
    remedy = "To count values that are not in a frame, use confusion.count."
    if isinstance(column, tuple):
        remedy = f"Join the levels of a MultiIndex with dots, as in 'test.label'. {remedy}"
    raise UsageError(
        f"{keyword}= takes the name of a column, not a {type(column).__name__}. {remedy}"
    )
