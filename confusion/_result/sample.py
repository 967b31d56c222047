"""All that was counted for one set of rows, and how several such samples add."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import NO_CLASS, Classes, Label
from confusion._counts.answers import Answers
from confusion._counts.bundles import PROBABILITY_KINDS, Multilabel, Probabilities
from confusion._counts.cells import Cells
from confusion._counts.class_rankings import Rankings
from confusion._counts.decisions import NO_TRUTH, Decisions
from confusion._counts.groups import Key, collect
from confusion._counts.histograms import Histograms
from confusion._counts.kinds import KINDS, AnyCount
from confusion._counts.labelsets import LabelSets, PairedSets
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.row_type import RowType
from confusion._counts.score_pairs import ScorePairs
from confusion._counts.scores import Scores
from confusion._metrics.needs import BY_LABEL
from confusion._metrics.types import Metric, Subject

# There may be thousands of periods, so each keeps only its counts of labels.
KINDS_OF_PERIODS = (*BY_LABEL, *NO_TRUTH, "answers")


@dataclass(frozen=True)
class Sample:
    """Everything that was counted for one set of rows, by the key of its kind."""

    kinds: Mapping[str, Any] = field(hash=False)

    def __hash__(self) -> int:
        return hash(tuple(self.kinds.values()))

    @property
    def matrix(self) -> Matrix:
        """The confusion matrix."""
        if not self.row_type.has_truth:
            raise InputError("With no truth there is no matrix. The rates are in .metrics.")
        if "matrix" not in self.kinds:
            raise InputError(
                "Rows with several labels have no one matrix. Each label's counts are in .classes."
            )
        matrix: Matrix = self.kinds["matrix"]
        return matrix

    @property
    def paired(self) -> Paired | None:
        """The counts of both models, if there is a baseline."""
        return self.kinds.get("paired")

    @property
    def scores(self) -> Scores | None:
        """The counts of each score, if there are scores."""
        return self.kinds.get("scores")

    @property
    def probabilities(self) -> Probabilities | None:
        """The counts of the probabilities, if there are any. Their matrix is this one."""
        if not self.has(PROBABILITY_KINDS):
            return None
        return Probabilities(FrozenMap((key, self.kinds[key]) for key in PROBABILITY_KINDS))

    @property
    def multilabel(self) -> Multilabel | None:
        """The counts, if a row can have several labels."""
        sets = self.kinds.get("labelsets")
        return sets and Multilabel(FrozenMap({"labelsets": sets}))

    @property
    def labelled(self) -> Matrix | LabelSets:
        """The count that has each label's four counts."""
        return self.kinds.get("labelsets") or self.matrix

    @property
    def decisions(self) -> Decisions | None:
        """The counts of what was decided, if the rows have no truth."""
        return self.kinds.get("decisions") or self.kinds.get("standings")

    @property
    def by_label(self) -> Matrix | LabelSets | Decisions:
        return self.decisions or self.labelled

    @property
    def both_models(self) -> Paired | PairedSets | None:
        return self.kinds.get("paired_sets") or self.paired

    @property
    def main_count(self) -> AnyCount:
        """The first kind of count, which always holds every row exactly once."""
        count: AnyCount = next(iter(self.kinds.values()))
        return count

    @property
    def classes(self) -> Classes:
        return self.main_count.classes

    @property
    def row_type(self) -> RowType:
        if "labelsets" in self.kinds:
            return RowType.SEVERAL_LABELS
        if self.classes.background is not None:
            return RowType.MATCHED_OBJECT
        return RowType.DECISION if self.has_any(NO_TRUTH) else RowType.ONE_LABEL

    @property
    def row_count(self) -> float:
        return self.main_count.tallies.row_count

    @property
    def lacks_a_stratum(self) -> bool:
        """Whether some of the population lies in a stratum that has no labelled row."""
        strata = self.main_count.tallies.strata
        return bool(strata and strata.unlabelled)

    def kinds_for(self, metric: Metric) -> list[str]:
        """The kinds that a metric can be taken from here, the best first."""
        kinds = [kind for kind in metric.reads if kind in self.kinds]
        if kinds[:2] == ["answers", "matrix"] and not self.counts_invalid_answers:
            return kinds[1:]
        return kinds

    @property
    def counts_invalid_answers(self) -> bool:
        """Whether there are invalid answers, and the matrix holds them as wrong ones."""
        answers = self.kinds.get("answers")
        if answers is None or NO_CLASS not in answers.by_class:
            return False
        return bool(answers.tallies.row_count == self.row_count)

    @property
    def as_answered(self) -> Matrix:
        """The matrix, in which no invalid answer has been turned into the other class."""
        if not self.counts_invalid_answers:
            return self.matrix
        answers: Answers = self.kinds["answers"]
        return answers.as_wrong(positive=None)

    def kind_for(self, metric: Metric, label: Label | None = None) -> str:
        """The kind of count that gives this metric, for class `label` if any. Raises if none."""
        for kind in self.kinds_for(metric):
            # Scores are of their positive class alone.
            if label is None or label == getattr(self.kinds[kind], "positive", label):
                return kind
        if self.decisions and set(NO_TRUTH).isdisjoint(metric.reads):
            return next(iter(self.kinds))  # of which the metric is undefined
        if self.lacks_a_stratum:
            return "matrix"  # likewise
        if self.scores and "scores" in metric.reads:
            raise InputError(f"{metric.name} is taken class by class only from --probabilities.")
        raise InputError(f"{metric.name} needs {metric.needs.description}")

    def subject(self, metric: Metric, label: Label | None) -> Subject:
        """What the metric is a function of: a count, or one class of it."""
        kind = self.kind_for(metric, label)
        count = self.kinds[kind]
        is_whole = label is None or isinstance(count, Scores) or kind not in metric.reads
        subject: Subject = count if is_whole else count.against_rest(label)
        return subject

    def has(self, kinds: Iterable[str]) -> bool:
        return all(kind in self.kinds for kind in kinds)

    def has_any(self, kinds: Collection[str]) -> bool:
        """Whether this sample has at least one of `kinds`. True if `kinds` is empty."""
        return not kinds or not self.kinds.keys().isdisjoint(kinds)

    def on_grids_of(self, whole: "Sample") -> "Sample":
        """This sample rounded to the grids of `whole`, which counts these rows and others."""
        gridded = {
            key: count.on_grids_of(whole.kinds[key])
            for key, count in self.kinds.items()
            if isinstance(count, Scores | Rankings | ScorePairs) and key in whole.kinds
        }
        return Sample({**self.kinds, **gridded}) if gridded else self

    def emptied(self) -> "Sample":
        """The same kinds of count, of no rows."""
        counts = {}
        for kind in KINDS:
            if (count := self.kinds.get(kind.key)) is not None:
                empty: dict[str, Any] = {name: Cells({}) for name in ("tallies", *kind.parts)}
                if isinstance(count, Rankings):
                    empty["histograms"] = Histograms.from_stored(0, count.histograms.bits, [], [])
                counts[kind.key] = replace(count, **empty)
        return Sample(counts)

    def among(self, classes: Classes) -> "Sample":
        if self.classes is classes:
            return self
        return Sample({key: count.among(classes) for key, count in self.kinds.items()})


def pool(parts: Iterable[Sample], classes: Classes) -> Sample:
    """Add samples whose labels are all among `classes`, in the kinds that all of them have."""
    samples = [part.among(classes) for part in parts]
    if not samples:
        return Sample({"matrix": Matrix(classes, Cells({}))})
    if len(samples) == 1:
        return samples[0]
    return Sample(
        {
            key: count.merge([sample.kinds[key] for sample in samples])
            for key, count in samples[0].kinds.items()
            if all(key in sample.kinds for sample in samples)
        }
    )


def pool_by_key(items: Iterable[tuple[Key, Sample]], classes: Classes) -> dict[Key, Sample]:
    return {key: pool(parts, classes) for key, parts in collect(items).items()}
