"""How many classes and groups we take. Past that, a column is almost surely an id or a score."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from confusion._counts.errors import InputError
from confusion._counts.labels import Label
from confusion._counts.mistakes import refuse_scores_as_predictions
from confusion._counts.text import listing, quoted
from confusion.frames._columns import LABEL_ROLES, flag_of

MOST_CLASSES = 100_000
MOST_GROUPS = 200_000


def check_limits(
    names: Mapping[str, str],
    roles: Sequence[str],
    distinct: Callable[[Sequence[str]], int],
    examples: Callable[[str], Iterable[Label]],
) -> None:
    """`distinct` counts the combinations of some roles' values."""
    for role in (role for role in roles if role in LABEL_ROLES):
        if distinct([role]) > MOST_CLASSES:
            column = f"The column {quoted(names[role])}"
            if role != "actual":
                refuse_scores_as_predictions(list(examples("actual")), list(examples(role)), column)
            raise InputError(
                f"{column} has over {MOST_CLASSES:,} distinct values, the limit for classes. "
                f"Is it an id? Give {flag_of(role)} the column of classes."
            )
    groups = [role for role in roles if role not in LABEL_ROLES]
    if groups and distinct(groups) > MOST_GROUPS:
        raise InputError(
            f"Grouping by {listing(quoted(names[role]) for role in groups)} makes over "
            f"{MOST_GROUPS:,} groups, the limit. Is one an id? Give --by fewer or coarser columns."
        )
