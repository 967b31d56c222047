"""The columns that a kind is keyed by, where the tidy records do not have them as they are."""

from collections.abc import Callable, Mapping
from itertools import permutations

from confusion._base.labels import Label
from confusion._base.numeric import Mask, np
from confusion._counts.kinds import Kind
from confusion.frames._cleaning.invalid import keeps_answers
from confusion.frames._counting.batch import Predictor, places_in
from confusion.frames._grouping.records import Coded, Records


class KeyedForms:
    """The records of one batch, in the form that each kind takes them."""

    def __init__(
        self, records: Records, is_valid: Mask | None, predictor: Predictor, positive: Label | None
    ) -> None:
        self._classes = predictor.classes
        self._positive = positive
        self._cleaned = predictor.cleaned
        # With the classes' own order and codes, cells come in label order, and codes compare.
        names = {*self._cleaned.query.labels, "predicted"} & records.columns.keys()
        answers = self._classes.answers
        self._all = records.having(
            **{
                name: Coded(answers, places_in(records.columns[name], self._classes))
                for name in names
            }
        )
        self._valid = self._all if is_valid is None else self._all.only(is_valid)

    def of(self, kind: Kind) -> Records | None:
        """The records with the kind's columns, or None if these rows lack one of them."""
        derivations = [DERIVED[name] for name in kind.columns if name in DERIVED]
        records = derivations[0](self) if derivations else self._valid
        if records is None or not records.columns.keys() >= set(kind.columns):
            return None
        return records

    def with_answers(self) -> Records | None:
        """Every record with the answer that it got, even where invalid ones are left out."""
        if not keeps_answers(self._all, self._cleaned.reading):
            return None
        return self._all.having(answer=self._all.columns["predicted"])

    def with_detections(self) -> Records | None:
        """Every record of boxes, even those whose score is under the threshold."""
        return self._all if self._cleaned.reading.boxes else None

    def with_sides(self) -> Records | None:
        """With 1 for a positive row, and else 0."""
        if not self._valid.columns.keys() >= {"score", "baseline_score"}:
            return None
        positive = self._classes.positive(self._positive)
        is_positive = self._valid.columns["actual"].where(lambda label: label == positive)
        return self._valid.having(side=Coded((0, 1), is_positive.astype(int)))

    def by_model(self) -> Records | None:
        """Each model's answers, one model after another."""
        if not self._model_roles:
            return None
        parts = [
            _numbered(self._shared_keys.having(predicted=self._valid.columns[role]), model=number)
            for number, role in enumerate(self._model_roles)
        ]
        return Records.joined(parts)

    def by_winner(self) -> Records | None:
        """For each two models, the rows on which the first alone is right."""
        if not self._model_roles:
            return None
        columns = self._valid.columns
        right = [columns[role].codes == columns["actual"].codes for role in self._model_roles]
        parts = [
            _numbered(
                self._shared_keys.only(right[winner] & ~right[loser]), winner=winner, loser=loser
            )
            for winner, loser in permutations(range(len(right)), 2)
        ]
        return Records.joined(parts)

    @property
    def _model_roles(self) -> list[str]:
        others = [role for role in self._cleaned.query.models if role in self._valid.columns]
        return ["predicted", *others] if others else []

    @property
    def _shared_keys(self) -> Records:
        """The valid records with only the columns that are the same for every model."""
        names = ("group", "actual", "block", "stratum")
        return self._valid.keeping(name for name in names if name in self._valid.columns)


# A kind with one of these columns is counted from the records that its method gives.
DERIVED: Mapping[str, Callable[[KeyedForms], Records | None]] = {
    "answer": KeyedForms.with_answers,
    "detection": KeyedForms.with_detections,
    "side": KeyedForms.with_sides,
    "model": KeyedForms.by_model,
    "winner": KeyedForms.by_winner,
}


def _numbered(records: Records, **numbers: int) -> Records:
    """The distinct records, with further columns that each hold one number."""
    distinct = records.summed(list(records.columns))
    zeros = np.zeros(len(distinct), int)
    return distinct.having(**{name: Coded([number], zeros) for name, number in numbers.items()})
