"""What the headings of a finished matrix say about which way it lies."""

import re
from collections.abc import Iterator, Sequence

from confusion.frames._sources.header import Row
from confusion.frames._sources.usual_names import role_named

OTHER = {"actual": "predicted", "predicted": "actual"}
_ACTUAL = r"actuals?|actually|true|truth|observed|reference|gold|target|real|expected"
_PREDICTED = r"predicted|predictions?|pred|estimated?|classified(?: as)?"
_ROLE = rf"(?<![a-z])(?:(?P<actual>{_ACTUAL})|(?P<predicted>{_PREDICTED}))(?![a-z])"
_DIRECTION = r"(?P<down>↓|\brows?\b|\bdown\b)|→|->|\bcol(umn)?s?\b|\bacross\b"
_HEADINGS = (
    re.compile(rf"{_ROLE}[\s:=_.]+(?P<label>.+)", re.IGNORECASE),  # Actual ill, pred_1
    re.compile(rf"(?P<label>.+?)[\s_]+\(?{_ROLE}\)?", re.IGNORECASE),  # ill (actual)
)
_STATEMENT = re.compile(rf"\b(rows|columns)\s*(are|:|=)\s*(the )?{_ROLE}", re.IGNORECASE)


def _first_role(text: str) -> str | None:
    found = re.search(_ROLE, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text), re.IGNORECASE)
    return role_named(text) or (found.lastgroup if found else None)


def rows_by_corner(corner: str) -> str | None:
    """What a corner says that the rows are. It names them first, unless it points otherwise.

    >>> [rows_by_corner(c) for c in ("Predicted/Actual", "predicted → actual ↓", "class")]
    ['predicted', 'actual', None]
    """
    role, direction = _first_role(corner), re.search(_DIRECTION, corner, re.IGNORECASE)
    return OTHER[role] if role and direction and not direction["down"] else role


def axis_title(row: Row) -> str | None:
    """The role that a row names, if it holds nothing but a title such as "Predicted class"."""
    filled = [cell.strip() for cell in row.cells if cell.strip()]
    if len(filled) != 1:
        return None
    is_title = re.fullmatch(rf"{_ROLE}([\s_](class|label|value|condition)e?s?)?:?", filled[0], re.I)
    return _first_role(filled[0]) if is_title else None


def rows_by_titles(
    above: Sequence[Row], body: Sequence[Row], left: int
) -> Iterator[tuple[str, str | None]]:
    """Each title over the counts or beside the rows, and what it says that the rows are."""
    for row in above:
        for said in _STATEMENT.finditer(" ".join(row.cells)):
            yield said[0], rows_by_corner(said[0])
        if role := axis_title(Row(row.number, row.cells[left + 1 :])):
            yield "".join(row.cells[left + 1 :]), OTHER[role]
    for row in body:
        if role := axis_title(Row(row.number, row.cells[:left])):
            yield "".join(row.cells[:left]), role


def without_role(names: Sequence[str]) -> tuple[str | None, list[str]]:
    """The role that every heading carries, if there is one, and the classes that are left.

    >>> without_role(["Actual ill", "Actual: well"]), without_role(["real", "fake"])
    (('actual', ['ill', 'well']), (None, ['real', 'fake']))
    """
    for pattern in _HEADINGS:
        found = [match for name in names if (match := pattern.fullmatch(name.strip()))]
        roles = {"actual" if match["actual"] else "predicted" for match in found}
        if len(found) == len(names) and len(roles) == 1:
            return roles.pop(), [match["label"] for match in found]
    return None, list(names)
