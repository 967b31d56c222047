"""The rows that are left out, by reason and by their actual class."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from confusion._base.labels import Classes
from confusion._base.naming import labels_named
from confusion._base.numeric import Mask
from confusion._result.counted import Excluded
from confusion.frames._grouping.records import Records


class Exclusions:
    """It grows as the rows are tidied."""

    def __init__(self) -> None:
        self._rows: Counter[tuple[str, Any]] = Counter()

    def remove(
        self, records: Records, out: Mask, reason: str, tidy: Callable[[Any], Any] = lambda k: k
    ) -> Records:
        """The records that stay. `tidy` is for actual classes that are still as they were read."""
        if not out.any():
            return records
        gone = records.only(out)
        if "actual" in gone.columns:
            for (label,), rows in gone.rows_by("actual").items():
                self._rows[reason, tidy(label)] += rows
        else:
            self._rows[reason, None] += gone.rows.sum()
        return records.only(~out)

    def rows(self, reason: str) -> int:
        return sum(rows for (why, _), rows in self._rows.items() if why == reason)

    def copy(self) -> "Exclusions":
        other = Exclusions()
        other._rows.update(self._rows)
        return other

    def among(self, classes: Classes) -> list[Excluded]:
        values = {value for _, value in self._rows if value is not None}
        known = dict(zip(values, labels_named(values, classes.labels), strict=True))
        parts = (
            Excluded.of(reason, known.get(value), int(rows))
            for (reason, value), rows in self._rows.items()
            if rows
        )
        return sorted(Excluded.added(parts), key=lambda each: each.reason)
