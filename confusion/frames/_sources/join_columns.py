"""Which of two tables has the column for each role, when the truth is joined to the predictions.

The actual classes are the truth's. Any other column is the predictions', or else the truth's.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from confusion._base.text import listing, quoted
from confusion.frames._sources.columns import Picked, Picker
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.usual_names import folded

MATCH = Role(Use.MATCH, 0)
# The values of that column.
MATCHED, NO_TRUTH, NO_PREDICTION = "matched", "no truth", "no prediction"
_ACTUAL = (Use.ACTUAL, Use.ACTUAL_LABELS)
_OF_TRUTH = (*_ACTUAL, Use.LATEST)


@dataclass(frozen=True, kw_only=True)
class TruthPicker(Picker):
    """Picks the key and the actual classes, and what the predictions `asked` of the truth."""

    skipped: Collection[Use] = frozenset(Use) - {*_OF_TRUTH, Use.JOIN_KEY}
    asked: Mapping[Role, str] = field(default_factory=dict)

    def pick(self, names: Sequence[str]) -> Picked:
        return replace(super().pick(names), empty_rows_count=False)

    def _shareable_columns(self) -> dict[Role, str]:
        return {**super()._shareable_columns(), **self.asked}


@dataclass(frozen=True, kw_only=True)
class PredictionPicker(Picker):
    """Picks all but the actual classes. `truth` is what a `TruthPicker` found, unasked."""

    truth: Picked
    skipped: Collection[Use] = _OF_TRUTH

    def pick(self, names: Sequence[str]) -> Picked:
        actual = [self.truth.names[role] for role in self.truth.roles(*_ACTUAL)]
        in_truth = {folded(name): name for name in self.truth.columns}
        not_on_offer = set(map(folded, [*names, *self.partitions, *self.reading.on, *actual]))
        offered = {name: None for key, name in in_truth.items() if key not in not_on_offer}
        # Like the columns that folders stand for, the truth's are known by name alone.
        partitions = {**self.partitions, **offered}
        picked = Picker(self.where, self.reading, partitions, skipped=self.skipped).pick(names)

        lent = set(map(folded, offered))
        borrowed = {r: picked.names[r] for r in picked.constants if folded(picked.names[r]) in lent}
        own = {role: name for role, name in picked.names.items() if role not in borrowed}
        filters = {role: name for role, name in own.items() if role.use is Use.FILTER}
        return replace(
            picked,
            names=own,
            constants={role: value for role, value in picked.constants.items() if role in own},
            empty_rows_count=False,
            only_in_truth=borrowed,
            in_both={role: name for role, name in filters.items() if folded(name) in in_truth},
        )


def asked_of_truth(predictions: Picked) -> dict[Role, str]:
    return {**predictions.only_in_truth, **predictions.in_both}


def taken_from_truth(predictions: Picked, truth: Picked) -> list[Role]:
    return [*truth.roles(*_ACTUAL), *predictions.only_in_truth]


def key_names(picked: Picked) -> str:
    return listing(quoted(picked.names[role]) for role in picked.roles(Use.JOIN_KEY))


def joined_columns(predictions: Picked, truth: Picked) -> Picked:
    """The columns of the joined table, which has `MATCH` in place of the key."""
    names = {role: truth.names[role] for role in taken_from_truth(predictions, truth)}
    names |= {
        role: name for role, name in predictions.names.items() if role.use is not Use.JOIN_KEY
    }
    in_order = dict(sorted(names.items(), key=lambda item: item[0].number or 0))
    return replace(
        predictions,
        names={**in_order, MATCH: key_names(predictions)},
        notes=[*truth.notes, *predictions.notes],
    )
