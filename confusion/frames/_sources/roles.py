"""The parts that columns play. Each table's columns are renamed to their roles."""

from collections.abc import Iterable
from enum import Enum
from typing import Self


class Content(Enum):
    """What a column holds, which decides how it is read."""

    CLASS = "one class for each row"
    KEY = "a value that rows are told apart by"
    NUMBER = "one number for each row"
    MADE = "a value that rows are told apart by, which a step makes"
    OUTCOME = "a count of TN, FP, FN or TP, in place of the labels"
    BY_ROW = "something that is read row by row, and never grouped by. It may be a list"


class Use(Enum):
    """What a column is for: the option that names it, and what it holds."""

    ACTUAL = "actual", Content.CLASS
    PREDICTED = "predicted", Content.CLASS
    BASELINE = "baseline", Content.CLASS
    MODEL = "model", Content.CLASS
    GROUP = "by", Content.KEY
    FILTER = "where", Content.KEY
    CLUSTER = "cluster", Content.KEY
    TIME = "time", Content.KEY
    STRATUM = "sampled_by", Content.KEY
    JUDGE = "judge", Content.KEY
    MATCH = "on", Content.KEY  # made by a join: whether a row was in both tables, or in which
    OUTCOME_OF_MATCH = "outcome_of_match", Content.MADE
    OBJECT_SIZE = "object_size", Content.MADE
    DETECTION = "detection", Content.MADE
    WEIGHT = "weight", Content.NUMBER
    COUNT = "count", Content.NUMBER
    SCORE = "score", Content.NUMBER
    BASELINE_SCORE = "baseline_score", Content.NUMBER
    TN = "tn", Content.OUTCOME
    FP = "fp", Content.OUTCOME
    FN = "fn", Content.OUTCOME
    TP = "tp", Content.OUTCOME
    # Several labels a row, or one class as a column of 0 and 1 for each class.
    ACTUAL_LABELS = "actual", Content.BY_ROW
    PREDICTED_LABELS = "predicted", Content.BY_ROW
    BASELINE_LABELS = "baseline", Content.BY_ROW
    PROBABILITIES = "probabilities", Content.BY_ROW
    CONFIDENCE = "confidence", Content.BY_ROW
    EXPLORE = "explore", Content.BY_ROW
    ID = "id", Content.BY_ROW
    JOIN_KEY = "on", Content.BY_ROW
    LATEST = "latest", Content.BY_ROW

    SEQUENCE = "sequence", Content.BY_ROW

    def __init__(self, option: str, content: Content) -> None:
        self.option, self.content = option, content

    @property
    def flag(self) -> str:
        return f"--{self.option.replace('_', '-')}"


class Role(str):
    """A column's use and, where several have that use, its number.

    It is a string, such as "actual" or "group_0", so that it can name the column in any frame.
    """

    use: Use
    number: int | None

    def __new__(cls, use: Use, number: int | None = None) -> Self:
        name = use.name.lower()
        role = super().__new__(cls, name if number is None else f"{name}_{number}")
        role.use, role.number = use, number
        return role

    def __getnewargs__(self) -> tuple[Use, int | None]:  # type: ignore[override]
        return self.use, self.number  # engines copy the names of columns

    @property
    def flag(self) -> str:
        return self.use.flag

    @property
    def is_number(self) -> bool:
        return self.use.content is Content.NUMBER

    @property
    def is_read_by_row(self) -> bool:
        return self.use.content is Content.BY_ROW

    @property
    def may_hold_lists(self) -> bool:
        """True for a column of classes too, since a list can stand for one class."""
        return self.use.content in (Content.CLASS, Content.BY_ROW)


# For each side of a comparison: its use with one class in a cell, and its use with several.
SIDES = {
    Use.ACTUAL: Use.ACTUAL_LABELS,
    Use.PREDICTED: Use.PREDICTED_LABELS,
    Use.BASELINE: Use.BASELINE_LABELS,
}
NUMBER_USES = tuple(use for use in Use if use.content is Content.NUMBER)
# The keys whose option names one unshared column, which is grouped by as it is.
PLAIN_KEYS = tuple(
    use
    for use in Use
    if use.content is Content.KEY
    and use not in (Use.GROUP, Use.FILTER, Use.TIME, Use.STRATUM, Use.JUDGE)
)
MADE_KEYS = tuple(use for use in Use if use.content is Content.MADE)
OUTCOME_ROLES = tuple(Role(use) for use in Use if use.content is Content.OUTCOME)


def roles_for(roles: Iterable[Role], *uses: Use) -> list[Role]:
    """The roles that have these uses, in the order of the uses."""
    candidates = list(roles)
    return [role for use in uses for role in candidates if role.use is use]


def label_roles(roles: Iterable[Role]) -> list[Role]:
    """The roles that hold one class for each row, the actual one first."""
    return roles_for(roles, *SIDES, Use.MODEL)
