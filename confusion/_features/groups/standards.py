"""Which groups count, and which of them the others are measured from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from confusion._base.errors import InputError, suggestion
from confusion._base.frozen import FrozenMap
from confusion._base.naming import labels_named
from confusion._base.text import as_percent, plural, quoted
from confusion._counts.groups import Key
from confusion._counts.row_type import RowType
from confusion._metrics.types import Subject
from confusion._result.evaluation import Evaluation
from confusion._stats.estimator import Estimator
from confusion._stats.support import Support, row_count

_UNKNOWN = ("", "(missing)")  # how --reference names the rows that lack a value


@dataclass(frozen=True, kw_only=True)
class Standards:
    """Which groups count, and how sure a gap must be."""

    estimator: Estimator
    min_count: float
    min_share: float
    # How many such comparisons share the chance of error. With None, one gap that stands quite
    # alone needs no correction, and keeps the estimator's own method.
    families: int | None = None
    # Whether small and unknown groups are left out of the ratios, as in an audit of selection.
    excludes: bool = False
    references: Mapping[str, str] = FrozenMap()  # by column
    unit: str = "row"  # what a row is called

    @staticmethod
    def of(ev: Evaluation, families: int, min_count: int | None = None) -> "Standards":
        return Standards(
            estimator=ev.settings.estimator,
            min_count=ev.settings.min_count if min_count is None else min_count,
            min_share=ev.settings.min_share,
            families=families,
            unit=ev.phrases.unit,
            excludes=ev.row_type is RowType.DECISION,
        )

    def for_pairs(self, pairs: int) -> Estimator:
        """The estimator whose intervals hold together, over so many pairs in every family."""
        if self.families is None and pairs <= 1:
            return self.estimator
        return self.estimator.corrected_for(pairs * (self.families or 1))

    def too_small(
        self, subjects: Mapping[Key, Subject], supports: Mapping[Key, Support]
    ) -> dict[Key, str]:
        """The groups that are under `min_count` or `min_share`, each with the reason in words."""
        reason = f"it has fewer than {plural(self.min_count, self.unit)}"
        small = {key: reason for key, support in supports.items() if support.rows < self.min_count}
        if self.min_share:
            rows = {key: row_count(subject) for key, subject in subjects.items()}
            total = sum(rows.values())
            reason = f"it is under {as_percent(self.min_share)} of the total"
            small |= {key: reason for key in rows if total and rows[key] / total < self.min_share}
        return small

    def named_references(self, by: Sequence[str], keys: Sequence[Key]) -> list[Key] | None:
        """The groups that match `references` in these columns; None if it names none of them."""
        wanted = {i: self.references[name] for i, name in enumerate(by) if name in self.references}
        if not wanted:
            return None
        matching = list(keys)
        for column, text in wanted.items():
            values = {key[column]: key[column] for key in keys if key[column] is not None}
            value = labels_named([text], values)[0]  # type: ignore[arg-type]
            if keys and value is None and text not in _UNKNOWN:
                raise InputError(
                    f"There is no group {quoted(text)} in {quoted(by[column])} for --reference. "
                    + suggestion(text, values)
                )
            matching = [key for key in matching if key[column] == value]
        return matching
