"""All that was counted for one set of rows, and adding such."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from confusion._base.errors import InputError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import NO_CLASS, Classes, Label
from confusion._counts.answers import Answers
from confusion._counts.cells import Cells
from confusion._counts.decisions import NO_TRUTH, Decisions
from confusion._counts.groups import Key, collect
from confusion._counts.kinds import Count
from confusion._counts.labelsets import LabelSets, PairedSets
from confusion._counts.matrix import Matrix
from confusion._counts.multilabel import Multilabel
from confusion._counts.paired import Paired
from confusion._counts.probabilities import PROBABILITY_KINDS, Probabilities
from confusion._counts.rankings import Rankings
from confusion._counts.score_pairs import ScorePairs
from confusion._counts.scores import Scores
from confusion._metrics.types import BY_LABEL, Metric, Subject


@dataclass(frozen=True)
class Sample:
    """Everything that was counted for one set of rows, by the key of its kind."""

    _counts: Mapping[str, Any] = field(hash=False)

    def __hash__(self) -> int:
        return hash(tuple(self._counts.values()))

    @property
    def matrix(self) -> Matrix:
        """The confusion matrix."""
        if self._has_any(NO_TRUTH):
            raise InputError("With no truth there is no matrix. The rates are in .metrics.")
        if "matrix" not in self._counts:
            raise InputError(
                "Rows with several labels have no one matrix. Each label's counts are in .classes."
            )
        matrix: Matrix = self._counts["matrix"]
        return matrix

    @property
    def paired(self) -> Paired | None:
        """The counts of both models, if there is a baseline."""
        return self._counts.get("paired")

    @property
    def scores(self) -> Scores | None:
        """The counts of each score, if there are scores."""
        return self._counts.get("scores")

    @property
    def probabilities(self) -> Probabilities | None:
        """The counts of the probabilities, if there are any. Their matrix is this one."""
        if not self._has(PROBABILITY_KINDS):
            return None
        return Probabilities(FrozenMap((key, self._counts[key]) for key in PROBABILITY_KINDS))

    @property
    def multilabel(self) -> Multilabel | None:
        """The counts, if a row can have several labels."""
        sets = self._counts.get("labelsets")
        return sets and Multilabel(FrozenMap({"labelsets": sets}))

    @property
    def _labelled(self) -> Matrix | LabelSets:
        """The count that has each label's four counts."""
        return self._counts.get("labelsets") or self.matrix

    @property
    def _decisions(self) -> Decisions | None:
        """All there is of the labels, where there is no truth."""
        return self._counts.get("decisions") or self._counts.get("standings")

    @property
    def _by_label(self) -> Matrix | LabelSets | Decisions:
        return self._decisions or self._labelled

    @property
    def _for_a_period(self) -> "Sample":
        """There may be thousands of periods, so each keeps only its labels."""
        kept = (*BY_LABEL, *NO_TRUTH, "answers")
        return Sample({key: self._counts[key] for key in kept if key in self._counts})

    @property
    def _both_models(self) -> Paired | PairedSets | None:
        return self._counts.get("paired_sets") or self.paired

    @property
    def _first(self) -> Count:
        """A count that holds every row once, as the first of any sample does."""
        count: Count = next(iter(self._counts.values()))
        return count

    @property
    def _rows(self) -> float:
        return self._first._cells.row_count

    def _fit_for(self, metric: Metric) -> list[str]:
        """The kinds that a metric can be taken from here, the best first."""
        kinds = [kind for kind in metric._reads if kind in self._counts]
        if kinds[:2] == ["answers", "matrix"] and not self._counts_invalid_answers:
            return kinds[1:]
        return kinds

    @property
    def _counts_invalid_answers(self) -> bool:
        """Whether there are invalid answers, and the matrix holds them as wrong ones."""
        answers = self._counts.get("answers")
        if answers is None or NO_CLASS not in answers._by_class:
            return False
        return bool(answers._cells.row_count == self._rows)

    @property
    def _as_answered(self) -> Matrix:
        """The matrix, in which no invalid answer has been turned into the other class."""
        if not self._counts_invalid_answers:
            return self.matrix
        answers: Answers = self._counts["answers"]
        return answers.as_wrong(positive=None)

    def _kind_for(self, metric: Metric, label: Label | None = None) -> str:
        for kind in self._fit_for(metric):
            # Scores are of their positive class alone.
            if label in (None, getattr(self._counts[kind], "positive", label)):
                return kind
        if self._decisions and set(NO_TRUTH).isdisjoint(metric._reads):
            return next(iter(self._counts))  # of which the metric is undefined
        if self.scores and "scores" in metric._reads:
            raise InputError(f"{metric.name} is taken class by class only from --probabilities.")
        raise InputError(f"{metric.name} needs {metric._needs}")

    def _subject(self, metric: Metric, label: Label | None) -> Subject:
        """What the metric is a function of: a count, or one class of it."""
        count = self._counts[kind := self._kind_for(metric, label)]
        is_whole = label is None or isinstance(count, Scores) or kind not in metric._reads
        subject: Subject = count if is_whole else count._counts(label)
        return subject

    def _has(self, kinds: Iterable[str]) -> bool:
        return all(kind in self._counts for kind in kinds)

    def _has_any(self, kinds: Collection[str]) -> bool:
        """Or whether none is asked for."""
        return not kinds or not self._counts.keys().isdisjoint(kinds)

    def _like(self, whole: "Sample") -> "Sample":
        """On the grids of the rows that these are a part of."""
        gridded = {
            key: count._like(whole._counts[key])
            for key, count in self._counts.items()
            if isinstance(count, Scores | Rankings | ScorePairs) and key in whole._counts
        }
        return Sample({**self._counts, **gridded}) if gridded else self

    def _among(self, classes: Classes) -> "Sample":
        if self._first._classes is classes:
            return self
        return Sample({key: count._among(classes) for key, count in self._counts.items()})


def pool(parts: Iterable[Sample], classes: Classes) -> Sample:
    """Add samples whose labels are all among `classes`, in the kinds that all of them have."""
    samples = [part._among(classes) for part in parts]
    if len(samples) < 2:
        return samples[0] if samples else Sample({"matrix": Matrix(classes, Cells({}))})
    return Sample(
        {
            key: count._merge([each._counts[key] for each in samples])
            for key, count in samples[0]._counts.items()
            if all(key in each._counts for each in samples)
        }
    )


def pool_by_key(items: Iterable[tuple[Key, Sample]], classes: Classes) -> dict[Key, Sample]:
    return {key: pool(parts, classes) for key, parts in collect(items).items()}
