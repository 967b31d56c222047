"""The usual mistakes in naming columns, each with a message of its own."""

from collections.abc import Collection, Mapping

from confusion._counts.errors import InputError
from confusion._counts.labels import Label, natural_key, usual_pair
from confusion._counts.mistakes import refuse_scores_as_predictions
from confusion._counts.text import listing, quoted
from confusion.frames._columns import LABEL_ROLES, flag_of
from confusion.frames._table import Part

# A column is an id when, among at least this many rows, this share have a value of their own.
_ID_ROWS, _ID_SHARE = 30, 0.95


def refuse_repeated_header(part: Part) -> None:
    """Files joined end to end bring their headers along, which would count as two classes."""
    names = [part.names[role] for role in part.roles[:2]]
    if len(names) < 2:
        return
    pairs = {record.values[:2] for record in part.records}
    with_names = {pair for pair in pairs if pair[0] in names or pair[1] in names}
    if with_names and with_names != pairs and with_names <= {tuple(names), tuple(names[::-1])}:
        raise InputError(
            f"{part.locate('actual', names)}: the header is repeated here, as when files are "
            "joined. Remove that line, or give the files one by one."
        )


def refuse_mistaken_columns(
    values: Mapping[str, Collection[Label]], names: Mapping[str, str], rows: float, declared: bool
) -> None:
    """`values` are each role's distinct labels. Declaring the classes vouches for those columns."""
    labels = {} if declared else {role: values[role] for role in LABEL_ROLES if role in values}
    others = [role for role in labels if role != "actual"]
    for role in others:
        refuse_scores_as_predictions(
            labels["actual"], labels[role], f"The column {quoted(names[role])}"
        )
    fewest = min(map(len, labels.values()), default=0) if others else 0
    for role, distinct in values.items():
        suspect = role not in LABEL_ROLES or (role in labels and len(distinct) > 2 * fewest)
        if suspect and rows >= _ID_ROWS and len(distinct) >= _ID_SHARE * rows:
            raise InputError(
                f"The column {quoted(names[role])} has {len(distinct):,} distinct values in "
                f"{rows:,} rows, so it looks like an id. Give {flag_of(role)} a column of "
                f"{'classes' if role in LABEL_ROLES else 'groups'}."
            )
    for role in others:
        actual, other = set(labels["actual"]), set(labels[role])
        if actual and other and actual.isdisjoint(other) and not usual_pair(actual | other):
            raise InputError(
                f"The columns {quoted(names['actual'])} ({_some(actual)}) and "
                f"{quoted(names[role])} "
                f"({_some(other)}) have no label in common. Check that they are the right columns, "
                "and recode one to match the other. If it is really so, declare the classes with "
                "--label (labels=)."
            )


def _some(labels: Collection[Label]) -> str:
    return listing(map(quoted, sorted(labels, key=natural_key)), most=3)
