"""Giving the counts of a labelled sample their strata."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from confusion._base.errors import InputError
from confusion._base.labels import NO_CLASS, Label
from confusion._base.numeric import np
from confusion._counts.cells import Cells
from confusion._counts.groups import Key, key_order
from confusion._counts.kinds import KINDS, Kind
from confusion._counts.plain_count import PlainCount
from confusion._counts.strata import Strata, Stratum
from confusion._result.counted import Counted, Excluded
from confusion._result.sample import Sample
from confusion._result.sampling import NOT_SAMPLED
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.invalid import valid_answers
from confusion.frames._counting.batch import TidyBatch
from confusion.frames._counting.derived_keys import KeyedForms
from confusion.frames._counting.groups import keys_of
from confusion.frames._counting.passes import UNLABELLED, unlabelled_need_rows
from confusion.frames._counting.possible_rows import possible_rows
from confusion.frames._counting.sample_design import (
    SampleDesign,
    stratum_keys,
    unlabelled_records,
    verdicts,
)
from confusion.frames._counting.samples import with_answers_settled
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import Role, Use

_MOST_ENTRIES = 2_000_000
_WITH_STRATA = [kind for kind in KINDS if kind.has_strata]


class StrataCells:
    """Counts each cell's labelled rows in each stratum, and which cells the others could be in."""

    def __init__(self, design: SampleDesign, positive: Label | None) -> None:
        self._design = design
        self._predictor = predictor = design.predictor
        self._positive = positive
        self._reading = predictor.cleaned.reading
        self.needs_rows = unlabelled_need_rows(predictor)
        query = predictor.cleaned.query
        self._query = query
        self._answers = list(dict.fromkeys(["predicted", *query.answers]))
        # All that is known of a row without its truth.
        self._known = [*query.splits, "stratum", *self._answers]
        if self._reading.judge:
            self._known.append("verdict")
        self._labelled: Counter[Key] = Counter()  # by those columns, and then the actual class
        self._unlabelled: Counter[Key] = Counter()

    def add(self, batch: TidyBatch) -> None:
        self._labelled.update(self._rows_by(batch.records, "actual"))
        if batch.unlabelled is not None:
            self._unlabelled.update(self._rows_by(batch.unlabelled))

    def _rows_by(self, records: Records, *further: str) -> dict[Key, int]:
        if not len(records):
            return {}
        strata = stratum_keys(records, self._predictor).mapped(self._design.strata.get)
        records = records.having(stratum=strata)
        if self._reading.judge:
            records = records.having(verdict=verdicts(records, self._predictor))
        return records.rows_by(*self._known, *further)

    def finish(self, counted: Counted) -> Counted:
        counted = replace(counted, sampling=self._design.sampling)
        if sum(self._labelled.values()) != self._predictor.cleaned.records.rows.sum():
            raise InputError(
                "A labelled row lacks its probabilities or its confidence, so it cannot stand for "
                "its stratum. Fill them in, or remove the row."
            )
        if not self._design.has_unlabelled_rows:
            self._unlabelled.clear()
        elif not self.needs_rows:
            self._unlabelled.update(self._rows_by(unlabelled_records(self._predictor)))

        entries = self._entries()
        groups = self._query.groups
        samples = self._with_strata(counted.samples, entries, groups)
        if self._reading.judge:
            samples = self._with_verdicts(samples)
        periods = counted.periods
        if self._reading.time:
            periods = self._with_strata(periods, entries, [Role(Use.TIME), *groups])
        return replace(
            counted, samples=samples, periods=periods, excluded=self._accounted(counted.excluded)
        )

    def _accounted(self, excluded: Sequence[Excluded]) -> list[Excluded]:
        """Rows that give a stratum its size are not lacking anything, and get their own reason."""
        outside = sum(self._unlabelled.values())
        moved = [Excluded(UNLABELLED, -outside), Excluded(NOT_SAMPLED, outside)]
        return [record for record in Excluded.added([*excluded, *moved]) if record.rows]

    def _entries(self) -> Records:
        """The labelled rows, and a record of no rows for each cell that another row could be in."""
        if self._design.has_unlabelled_rows:
            labels = self._predictor.classes.completed().labels
            known = {*self._unlabelled, *(key[:-1] for key in self._labelled)}
            possible: Iterable[Key] = ((*key, label) for key in known for label in labels)
        else:
            possible = possible_rows(self._design, self._labelled.keys(), len(self._answers))
        rows = dict.fromkeys(islice(possible, _MOST_ENTRIES + 1), 0) | self._labelled
        if len(rows) > _MOST_ENTRIES:
            raise InputError(
                f"The strata, groups and classes make over {_MOST_ENTRIES:,} combinations, the "
                "limit for a labelled sample. Use fewer groups or strata."
            )
        columns = zip([*self._known, "actual"], zip(*rows, strict=True), strict=True)
        return Records(
            {name: Coded.of(values) for name, values in columns},
            np.array(list(rows.values()), object),
        )

    def _with_strata(
        self, samples: Mapping[Key, Sample], entries: Records, split_by: Sequence[Role]
    ) -> dict[Key, Sample]:
        """A group whose rows all lack their truth is added, with no counts but its strata."""
        groups = keys_of(entries, split_by)
        is_valid = None
        if self._reading.invalid == "drop":
            is_valid = valid_answers(entries, self._query, Exclusions())
        forms = KeyedForms(entries.having(group=groups), is_valid, self._predictor, self._positive)
        example = next(iter(samples.values()))
        kinds = {key: dict((samples.get(key) or example.emptied()).kinds) for key in groups.values}
        for kind in _WITH_STRATA:
            records = forms.of(kind) if kind.key in example.kinds else None
            for key, strata in _strata_by_group(records, kind).items():
                count = kinds[key][kind.key]
                cells = with_answers_settled(
                    Cells({}, strata=strata), kind, self._predictor, self._positive
                )
                kinds[key][kind.key] = replace(
                    count, tallies=replace(count.tallies, strata=cells.strata)
                )

        if any(not stratum.labelled for stratum in self._design.strata.values()):
            # No weight makes up for such a stratum, so scores and probabilities would be wrong.
            kept = [kind.key for kind in _WITH_STRATA if kind.key in example.kinds]
            kinds = {key: {name: counts[name] for name in kept} for key, counts in kinds.items()}
        return {key: Sample(kinds[key]) for key in sorted(kinds, key=key_order)}

    def _with_verdicts(self, samples: Mapping[Key, Sample]) -> dict[Key, Sample]:
        """With the rows of each verdict, prediction and trusted label, which may be none."""
        cells: defaultdict[Key, Counter[Key]] = defaultdict(Counter)
        unlabelled = (((*key, NO_CLASS), rows) for key, rows in self._unlabelled.items())
        for key, rows in chain(self._labelled.items(), unlabelled):
            row = dict(zip([*self._known, "actual"], key, strict=True))
            group = tuple(row[role] for role in self._query.groups)
            cells[group][row["verdict"], row["predicted"], row["actual"]] += rows
        return {
            key: Sample(
                {**sample.kinds, "verdicts": PlainCount(sample.classes, Cells(dict(cells[key])))}
            )
            for key, sample in samples.items()
        }


def _strata_by_group(records: Records | None, kind: Kind) -> dict[Key, Strata[Any]]:
    if records is None:
        return {}
    rows: defaultdict[Key, dict[Stratum, dict[Key, float]]] = defaultdict(dict)
    for (group, stratum, *cell), count in records.rows_by(
        "group", "stratum", *kind.columns
    ).items():
        rows[group].setdefault(stratum, {})[tuple(cell)] = count
    return {group: Strata(by_stratum) for group, by_stratum in rows.items()}
