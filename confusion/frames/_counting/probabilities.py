"""Rows with probabilities or a confidence, and the predictions and scores that follow."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from confusion._arrays.distributions import (
    are_probabilities,
    as_probabilities,
    likeliest,
    log_losses,
    require_shares,
)
from confusion._arrays.probabilities import MAY_BE_NO_LOGITS
from confusion._arrays.probability_kinds import both_classes, row_losses
from confusion._base.errors import InputError
from confusion._base.floats import is_narrow, widened
from confusion._base.labels import IGNORED, NO_CLASS, Classes, Label
from confusion._base.numeric import Floats, Ints, np
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Counted, Note
from confusion.frames._cleaning.clean import Cleaned
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._cleaning.ignored import ignored_among
from confusion.frames._counting.batch import (
    ModelOutput,
    Predictor,
    SourceRows,
    TidyBatch,
    places_in,
)
from confusion.frames._counting.column_classes import (
    class_of_column,
    classes_of_columns,
    merged_columns,
)
from confusion.frames._counting.number_lists import complete_numbers, numbers_of
from confusion.frames._counting.scores import with_cut_scores
from confusion.frames._grouping.records import Coded, Records
from confusion.frames._sources.roles import Role, Use
from confusion.frames._sources.table import Table

_NO_LOGITS = Note(MAY_BE_NO_LOGITS, warning=True)
_OTHER_ORDER = Note(
    "In most rows the predicted class is not the likeliest. Check which class each probability "
    "is for.",
    warning=True,
)
_OF_TWO = Note(
    "With two classes, the one not predicted is taken to have the rest of the confidence."
)


@dataclass(frozen=True)
class ProbabilityRules:
    """What the options and the first pass settle about the probabilities of every row."""

    cleaned: Cleaned
    classes: Classes
    positive: Label | None  # as the user named it

    @staticmethod
    def of(cleaned: Cleaned, positive: Label | None) -> "ProbabilityRules":
        tables = [cleaner.part.table for cleaner in cleaned.cleaners if cleaner.part.rows]
        classes, _ = _columns_in_order(tables[0], cleaned)
        for table in tables[1:]:
            classes_here, _ = _columns_in_order(table, cleaned)
            if classes_here != classes:
                raise InputError(f"{table.name} has probabilities of other classes than the rest.")
        return ProbabilityRules(cleaned, classes, positive)

    @property
    def reading(self) -> EvaluationReading:
        return self.cleaned.reading

    def columns(self, table: Table) -> dict[Role, int]:
        """Where there are several columns: the place of each one's class, in that order."""
        _, places = _columns_in_order(table, self.cleaned)
        return places

    def place_of_lone_column(self, table: Table) -> int:
        (role,) = table.picked.roles(Use.PROBABILITIES)
        label = class_of_column(table.picked.names[role], self.classes, self.reading, self.positive)
        return self.classes.position[label]

    @cached_property
    def knows_every_class(self) -> bool:
        """Whether every class's probability is known.

        A confidence gives them only if there are two classes, and every answer is one of them.
        """
        if not self.reading.confidence:
            return True
        has_ignored_answers = IGNORED in self.cleaned.records.columns["predicted"].values
        all_are_classes = self.reading.invalid != "wrong" and not has_ignored_answers
        return len(self.classes.labels) == 2 and all_are_classes

    @cached_property
    def scored_place(self) -> int | None:
        """The place of the positive one of two classes, whose probability is the score."""
        if not (self.knows_every_class and len(self.classes.labels) == 2):
            return None
        label = self.classes.positive(self.positive)
        return None if label is None else self.classes.position[label]

    def given_answers(self, records: Records) -> Ints:
        """The predicted classes. An ignored answer is no class, as an invalid one is."""
        places = places_in(records.columns["predicted"], self.classes)
        return np.minimum(places, self.classes.position[NO_CLASS])

    def complete_confidence(
        self, batch: TidyBatch, values: Floats, excluded: Exclusions
    ) -> tuple[TidyBatch, Floats]:
        """The rows that have a confidence, and their `values`, whose one column holds it."""
        if self.reading.invalid == "wrong":  # an invalid answer often has none
            is_invalid = batch.records.columns["predicted"].where(lambda label: label is NO_CLASS)
            values[is_invalid] = np.nan_to_num(values[is_invalid])
        return complete_numbers(batch, values, "confidence", self.reading, excluded)

    def refuse_low_confidence(self, confidence: Floats, rows: SourceRows) -> None:
        if self.knows_every_class and not self.classes.declared and (confidence < 0.5).any():
            row = int((confidence < 0.5).argmax())
            raise InputError(
                f"{rows.locate(row)}: two classes occur, but a confidence of {confidence[row]:g} "
                "suggests that there are more. Declare the classes, two or more, with --label "
                "(labels=)."
            )

    def with_predictions(self, batch: TidyBatch, answers: Ints) -> TidyBatch:
        """A column or a threshold gives the prediction, and else it is the likeliest class."""
        threshold = self.reading.threshold
        if threshold is not None and self.scored_place is None:
            raise InputError(
                "--threshold cuts the probability of the --positive one of two classes. With more, "
                "the prediction is the likeliest class."
            )
        if "predicted" in batch.records.columns or threshold is not None:
            return with_cut_scores(batch, self.classes, self.positive, threshold)
        ignored = ignored_among(self.classes.labels, self.reading)
        labels = Coded(self.classes.labels, answers)
        return batch.having(
            predicted=labels.mapped(lambda label: IGNORED if label in ignored else label)
        )

    def predictor(
        self, predict: Callable[[TidyBatch, Exclusions], TidyBatch], doubts: "Doubts"
    ) -> Predictor:
        return Predictor(
            cleaned=self.cleaned,
            classes=self.classes,
            predict=predict,
            needs_rows=True,
            checks=[doubts],
        )


def _columns_in_order(table: Table, cleaned: Cleaned) -> tuple[Classes, dict[Role, int]]:
    """The classes and, if a table has several columns of probabilities, each one's place."""
    roles = table.picked.roles(Use.PROBABILITIES)
    if len(roles) < 2:
        return cleaned.classes.completed(), {}
    names = [table.picked.names[role] for role in roles]
    classes, places = classes_of_columns(names, cleaned.classes, cleaned.reading)
    return classes, {role: place for place, role in sorted(zip(places, roles, strict=True))}


class Doubts:
    """Notes on the probabilities that only all the rows together can bear out."""

    needs_rows = True

    def __init__(self, rules: ProbabilityRules) -> None:
        self._rules = rules
        self._has_rows = False
        self._agreement = 0.0  # rows whose prediction is the likeliest, less half of all
        self.logits_could_be_probabilities = rules.reading.logits

    def add(self, batch: TidyBatch) -> None:
        likeliest_classes = batch.output.answers
        if likeliest_classes is None:
            return
        self._has_rows |= len(batch.records) > 0
        class_count = len(self._rules.classes.labels)
        if self._rules.reading.predicted and class_count > 2:
            predicted = places_in(batch.records.columns["predicted"], self._rules.classes)
            points = (predicted == likeliest_classes) - (predicted < class_count) / 2
            self._agreement += points @ batch.records.rows.astype(float)

    def finish(self, counted: Counted) -> Counted:
        notes = list(counted.notes)
        if (
            self._has_rows
            and self._rules.reading.confidence
            and self._rules.scored_place is not None
        ):
            notes.append(_OF_TWO)
        if self._has_rows and self.logits_could_be_probabilities:
            notes.append(_NO_LOGITS)
        if self._agreement < 0:
            notes.append(_OTHER_ORDER)
        return replace(counted, notes=notes)


def from_probabilities(cleaned: Cleaned, positive: Label | None) -> Predictor:
    rules = ProbabilityRules.of(cleaned, positive)
    doubts = Doubts(rules)
    if cleaned.reading.confidence:
        return rules.predictor(partial(_from_confidence, rules), doubts)
    return rules.predictor(partial(_from_probabilities, rules, doubts), doubts)


def _from_confidence(rules: ProbabilityRules, batch: TidyBatch, excluded: Exclusions) -> TidyBatch:
    values = numbers_of(batch.rows, batch.rows.table.picked.roles(Use.CONFIDENCE), rules.reading)
    batch, values = rules.complete_confidence(batch, values, excluded)
    require_shares(values, batch.rows.locate, "confidence. Divide percentages by 100.")
    confidence = values[:, 0]
    answers = rules.given_answers(batch.records)
    rules.refuse_low_confidence(confidence, batch.rows)
    if rules.knows_every_class:
        return _with_output(rules, batch, both_classes(confidence, answers), answers)
    actual = places_in(batch.records.columns["actual"], rules.classes)
    return replace(batch, output=ModelOutput(actual=actual, answers=answers, confidence=confidence))


def _from_probabilities(
    rules: ProbabilityRules, doubts: Doubts, batch: TidyBatch, excluded: Exclusions
) -> TidyBatch:
    reading = rules.reading
    table = batch.rows.table
    columns = rules.columns(table)
    places = list(columns.values())
    values = numbers_of(batch.rows, list(columns) or table.picked.roles(Use.PROBABILITIES), reading)
    batch, values = complete_numbers(batch, values, "probability", reading, excluded)
    if values.shape[1] == 1:
        places = [rules.place_of_lone_column(table)]
        values = values[:, 0]
    if doubts.logits_could_be_probabilities:
        doubts.logits_could_be_probabilities = are_probabilities(values)
    shares = as_probabilities(values, reading.logits, batch.rows.locate)
    shares = merged_columns(shares, places) if shares.ndim == 2 else both_classes(shares, places[0])
    exact_losses = None
    if reading.logits:
        actual = places_in(batch.records.columns["actual"], rules.classes)
        exact_losses = log_losses(values, places or range(values.shape[1]), actual)
    return _with_output(rules, batch, shares, likeliest(shares, rules.scored_place), exact_losses)


def _with_output(
    rules: ProbabilityRules,
    batch: TidyBatch,
    shares: Floats,
    answers: Ints,
    exact_losses: Floats | None = None,
) -> TidyBatch:
    """`shares` has a column for each class. Logits give losses more exactly than shares can."""
    if rules.scored_place is not None:
        scores = shares[:, rules.scored_place]
        batch = batch.having(score=Coded.of_array(widened(scores) if is_narrow(scores) else scores))
    actual = places_in(batch.records.columns["actual"], rules.classes)
    wide = np.ascontiguousarray(shares, float)
    output = ModelOutput(
        actual=actual,
        answers=answers,
        confidence=wide[np.arange(len(wide)), answers],
        knows_every_class=True,
        losses=row_losses(actual, shares, wide, exact_losses),
        probabilities=wide,
    )
    return replace(rules.with_predictions(batch, answers), output=output)
