"""Results that cover the same period, of which the rows may or may not be the same ones."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from confusion._base.calendar import span_of_dates
from confusion._base.errors import InputError
from confusion._base.text import plural
from confusion._counts.groups import Key
from confusion._evaluate.addends import Addend
from confusion._result.sample import Sample

Overlap: TypeAlias = Literal["add", "latest"]
Samples: TypeAlias = list[tuple[Key, Sample]]  # each key starts with the period


def shared_periods(parts: Sequence[Addend]) -> dict[datetime.date, list[Addend]]:
    """The periods that several results have rows in, oldest first, with those results."""
    holders: defaultdict[datetime.date, list[Addend]] = defaultdict(list)
    for part in parts:
        for period in part.periods:
            holders[period].append(part)
    return {period: holders[period] for period in sorted(holders) if len(holders[period]) > 1}


def refuse_shared_periods(parts: Sequence[Addend]) -> None:
    shared = shared_periods(parts)
    if not shared:
        return
    first, second, *_ = next(iter(shared.values()))
    raise InputError(
        f"These results share {plural(len(shared), first.reading.every)} "
        f"({span_of_dates(list(shared))}), beginning with {first.name} and {second.name}. If each "
        "holds the same rows again, as with a trailing window, add --overlap latest "
        '(overlap="latest"). If they hold different rows, add --overlap add.'
    )


def refuse_ties(parts: Sequence[Addend]) -> None:
    """Raise if results with one date may hold the same rows, since neither is then the latest."""
    same_date: defaultdict[object, list[Addend]] = defaultdict(list)
    for part in parts:
        same_date[part.settings.as_of].append(part)
    for tied in same_date.values():
        if shared_periods(tied) or (len(tied) > 1 and not tied[0].periods):
            raise InputError(
                f"--overlap latest goes by each result's date, and {tied[0].name} has the same "
                "date as another. Leave one out."
            )


class _Version(NamedTuple):
    """One result's rows in one period. Its first period may have been cut by a moving window."""

    date: datetime.date
    rows: float
    may_be_cut: bool
    samples: Samples


@dataclass
class LatestPeriods:
    """Keeps each period's counts from the latest result that has the whole of it."""

    _versions: defaultdict[object, list[_Version]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def offer(self, date: datetime.date | None, samples: Samples) -> None:
        """Take the periods of one result, and forget the versions that they outdate."""
        by_period: defaultdict[str, Samples] = defaultdict(list)
        for key, sample in samples:
            by_period[str(key[0])].append((key, sample))
        for period, period_samples in by_period.items():
            offered = _Version(
                date=date or datetime.date.min,
                rows=sum(sample.row_count for _, sample in period_samples),
                may_be_cut=period == min(by_period),
                samples=period_samples,
            )
            versions = [*self._versions[period], offered]
            whole_dates = [version.date for version in versions if not version.may_be_cut]
            cutoff = max(whole_dates, default=datetime.date.min)
            self._versions[period] = [version for version in versions if version.date >= cutoff]

    def samples(self) -> Samples:
        """The counts of every period, each from one result.

        A later result that starts in a period replaces an earlier one unless it has fewer rows.
        """
        samples: Samples = []
        for versions in self._versions.values():
            fullest = max(versions, key=lambda version: (version.rows, version.date))
            samples += fullest.samples
        return samples
