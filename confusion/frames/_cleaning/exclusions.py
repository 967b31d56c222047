"""The rows that are left out, by reason and by their actual class."""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from confusion._base.labels import Classes
from confusion._base.naming import labels_named
from confusion._base.numeric import Mask
from confusion._result.counted import Excluded
from confusion.frames._grouping.records import Records


class Exclusions:
    """A running count of the rows that are left out, which grows as the rows are tidied."""

    def __init__(self) -> None:
        self._rows: Counter[tuple[str, Any]] = Counter()

    def remove(
        self,
        records: Records,
        unwanted: Mask,
        reason: str,
        tidy: Callable[[Any], Any] = lambda label: label,
    ) -> Records:
        """Counts the `unwanted` records under this reason, and gives the others.

        `tidy` turns an actual class that is still as it was read into its label.
        """
        if not unwanted.any():
            return records
        removed = records.only(unwanted)
        if "actual" in removed.columns:
            for (label,), rows in removed.rows_by("actual").items():
                self._rows[reason, tidy(label)] += rows
        else:
            self._rows[reason, None] += removed.rows.sum()
        return records.only(~unwanted)

    def rows(self, reason: str) -> int:
        return sum(rows for (why, _), rows in self._rows.items() if why == reason)

    def copy(self) -> "Exclusions":
        copy = Exclusions()
        copy._rows.update(self._rows)
        return copy

    def among(self, classes: Classes) -> list[Excluded]:
        """One record for each reason, with the actual classes spelled as in `classes`."""
        values = {value for _, value in self._rows if value is not None}
        known = dict(zip(values, labels_named(values, classes.labels), strict=True))
        parts = (
            Excluded.of(reason, known.get(value), int(rows))
            for (reason, value), rows in self._rows.items()
            if rows
        )
        return sorted(Excluded.added(parts), key=attrgetter("reason"))
