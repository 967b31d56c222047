"""What the headings of a finished matrix say about which way it lies."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from confusion.frames._sources.header import TextRow
from confusion.frames._sources.usual_names import role_named

OPPOSITE_SIDE = {"actual": "predicted", "predicted": "actual"}
_ACTUAL = r"actuals?|actually|true|truth|observed|reference|gold|target|real|expected"
_PREDICTED = r"predicted|predictions?|pred|estimated?|classified(?: as)?"
_ROLE = rf"(?<![a-z])(?:(?P<actual>{_ACTUAL})|(?P<predicted>{_PREDICTED}))(?![a-z])"
_DIRECTION = r"(?P<down>↓|\brows?\b|\bdown\b)|→|->|\bcol(umn)?s?\b|\bacross\b"
_HEADINGS = (
    re.compile(rf"{_ROLE}[\s:=_.]+(?P<label>.+)", re.IGNORECASE),  # Actual ill, pred_1
    re.compile(rf"(?P<label>.+?)[\s_]+\(?{_ROLE}\)?", re.IGNORECASE),  # ill (actual)
)
_AXIS_TITLE = re.compile(rf"{_ROLE}([\s_](class|label|value|condition)e?s?)?:?", re.IGNORECASE)
_STATEMENT = re.compile(rf"\b(rows|columns)\s*(are|:|=)\s*(the )?{_ROLE}", re.IGNORECASE)


class Claim(NamedTuple):
    """A heading, and whether it says that the rows are "actual" or "predicted", or neither."""

    heading: str
    rows_are: str | None


def _first_role(text: str) -> str | None:
    """Which of "actual" and "predicted" the text mentions first, in any of their wordings."""
    if role := role_named(text):
        return role
    camel_case_split = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    match = re.search(_ROLE, camel_case_split, re.IGNORECASE)
    return match.lastgroup if match else None


def rows_by_corner(corner: str) -> str | None:
    """What a corner says that the rows are. It names them first, unless it points otherwise.

    >>> [rows_by_corner(c) for c in ("Predicted/Actual", "predicted → actual ↓", "class")]
    ['predicted', 'actual', None]
    """
    role = _first_role(corner)
    direction = re.search(_DIRECTION, corner, re.IGNORECASE)
    points_across = direction is not None and not direction["down"]
    return OPPOSITE_SIDE[role] if role and points_across else role


def axis_title(cells: Sequence[str]) -> str | None:
    """The role that some cells name, if they hold nothing but a title such as "Predicted class"."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) != 1:
        return None
    return _first_role(filled[0]) if _AXIS_TITLE.fullmatch(filled[0]) else None


def title_claims(above: Sequence[TextRow], body: Sequence[TextRow], left: int) -> Iterator[Claim]:
    """The titles over the counts or beside the rows. `left` is the column of the rows' names."""
    for row in above:
        for statement in _STATEMENT.finditer(" ".join(row.cells)):
            yield Claim(statement[0], rows_by_corner(statement[0]))
        over_counts = row.cells[left + 1 :]
        if role := axis_title(over_counts):
            yield Claim("".join(over_counts), OPPOSITE_SIDE[role])
    for row in body:
        beside_names = row.cells[:left]
        if role := axis_title(beside_names):
            yield Claim("".join(beside_names), role)


def without_role(names: Sequence[str]) -> tuple[str | None, list[str]]:
    """The role that every heading carries, if there is one, and the classes that are left.

    >>> without_role(["Actual ill", "Actual: well"]), without_role(["real", "fake"])
    (('actual', ['ill', 'well']), (None, ['real', 'fake']))
    """
    for pattern in _HEADINGS:
        matches = [match for name in names if (match := pattern.fullmatch(name.strip()))]
        roles = {"actual" if match["actual"] else "predicted" for match in matches}
        if len(matches) == len(names) and len(roles) == 1:
            return roles.pop(), [match["label"] for match in matches]
    return None, list(names)
