"""How many classes and groups we take. Past that, a column is almost surely an id or a score."""

from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.text import listing, quoted
from confusion._counts.guards import refuse_scores_as_predictions
from confusion.frames._grouping.query import Query
from confusion.frames._sources.roles import Role

MOST_CLASSES = 100_000
MOST_GROUPS = 200_000


def check_limits(
    query: Query,
    distinct: Callable[[Sequence[Role]], int],
    examples: Callable[[Role], Iterable[Label]],
) -> None:
    """Refuses too many classes or groups.

    `distinct` counts the combinations of some roles' values, and `examples` gives some of one
    role's values.
    """
    for role in query.labels:
        is_exempt = query.has_free_answers and role != query.labels[0]
        if not is_exempt and distinct([role]) > MOST_CLASSES:
            _refuse_too_many_classes(query, role, examples)
    if query.groups and distinct(query.groups) > MOST_GROUPS:
        columns = listing(quoted(query.names[role]) for role in query.groups)
        raise InputError(
            f"Grouping by {columns} makes over {MOST_GROUPS:,} groups, the limit. Is one an id? "
            "Give --by fewer or coarser columns, or cut a number with --bins."
        )


def _refuse_too_many_classes(
    query: Query, role: Role, examples: Callable[[Role], Iterable[Label]]
) -> NoReturn:
    column = f"The column {quoted(query.names[role])}"
    message = (
        f"{column} has over {MOST_CLASSES:,} distinct values, the limit for classes. "
        f"Is it an id? Give {role.flag} the column of classes."
    )
    if role != query.labels[0]:
        refuse_scores_as_predictions(list(examples(query.labels[0])), list(examples(role)), column)
        message += " If they are free answers, add --invalid wrong."
    raise InputError(message)
