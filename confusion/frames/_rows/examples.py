"""A few ids for each of the commonest confusions, so that someone can go and look."""

from collections.abc import Iterable, Iterator

from confusion._base.ids import id_text
from confusion._base.numeric import Mask
from confusion._base.text import clipped
from confusion._counts.matrix import Pair
from confusion._features.classes.confusions import MOST_CONFUSIONS, confusions
from confusion._result.counted import Counted
from confusion._result.sample import pool
from confusion._result.slices_and_shifts import Example, some_ids
from confusion.frames._rows.judged import Judged
from confusion.frames._rows.stream import Rows

_LONGEST = 200


def ids_of(rows: Rows, kept: Mask) -> Iterator[str]:
    """None, unless ids were asked for."""
    values = rows.frame["id0"].filter(kept).drop_nulls().unique() if "id0" in rows.frame else ()
    return (clipped(text, _LONGEST) for text in map(id_text, values) if text)


def examples(passes: Iterable[Judged], counted: Counted) -> list[Example]:
    mistakes = pool(counted.samples.values(), counted.classes).labelled.mistakes
    at = counted.classes.position
    found: dict[Pair, tuple[str, ...]] = {p: () for p, _ in confusions(mistakes, MOST_CONFUSIONS)}
    for each in passes:
        for (actual, predicted), ids in found.items():
            more = ids_of(each.rows, each.confused(at[actual], at[predicted]))
            found[actual, predicted] = some_ids([*ids, *more])
    return [Example(*pair, ids) for pair, ids in found.items()]
