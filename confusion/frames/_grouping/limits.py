"""How many classes and groups we take. Past that, a column is almost surely an id or a score."""

from collections.abc import Callable, Iterable, Sequence

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.text import listing, quoted
from confusion._counts.guards import refuse_scores_as_predictions
from confusion.frames._grouping.query import Query
from confusion.frames._sources.roles import Role

MOST_CLASSES = 100_000
MOST_GROUPS = 200_000
_STRAYS = " If they are free answers, add --invalid wrong."


def check_limits(
    query: Query,
    distinct: Callable[[Sequence[Role]], int],
    examples: Callable[[Role], Iterable[Label]],
) -> None:
    """`distinct` counts the combinations of some roles' values."""
    names, groups = query.names, query.groups
    limited = query.labels[:1] if query.takes_strays else query.labels
    for role in limited:
        if distinct([role]) > MOST_CLASSES:
            column = f"The column {quoted(names[role])}"
            if role != query.labels[0]:
                actual = list(examples(query.labels[0]))
                refuse_scores_as_predictions(actual, list(examples(role)), column)
            raise InputError(
                f"{column} has over {MOST_CLASSES:,} distinct values, the limit for classes. "
                f"Is it an id? Give {role.flag} the column of classes."
                + ("" if role == query.labels[0] else _STRAYS)
            )
    if groups and distinct(groups) > MOST_GROUPS:
        raise InputError(
            f"Grouping by {listing(quoted(names[role]) for role in groups)} makes over "
            f"{MOST_GROUPS:,} groups, the limit. Is one an id? Give --by fewer or coarser columns, "
            "or cut a number with --bins."
        )
