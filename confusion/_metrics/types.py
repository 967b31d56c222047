"""What a metric is: a small function, and what people need to know about it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar, cast

from confusion._base.errors import UsageError
from confusion._counts.bundle import Bundle
from confusion._counts.confidence import Confidence
from confusion._counts.counts import Counts
from confusion._counts.decisions import Decisions
from confusion._counts.labelsets import LabelSets
from confusion._counts.losses import Losses
from confusion._counts.matrix import Matrix
from confusion._counts.multilabel import Multilabel
from confusion._counts.ranking import Ranking
from confusion._counts.rankings import Rankings
from confusion._counts.scores import Scores

Better: TypeAlias = Literal["higher", "lower"] | None
Undefined: TypeAlias = Literal["undefined", "skip", "zero"]
Subject: TypeAlias = (
    Counts
    | Matrix
    | LabelSets
    | Scores
    | Ranking
    | Rankings
    | Losses
    | Confidence
    | Bundle
    | Decisions
)

BY_LABEL = ("matrix", "labelsets")  # the kinds that have the four counts of each label
OF_SEVERAL = (
    "With several labels a row it could mean three things: ask for subset_accuracy, hamming_loss "
    "or an average such as micro(f1), macro(f1) or samples(jaccard)."
)


Call = TypeVar("Call", bound=Callable[..., float])


def of_counts_alone(call: Call) -> Call:
    """For `__call__`, which scikit-learn's `make_scorer` would give two arrays."""

    @functools.wraps(call)
    def checked(metric: "Metric", /, *given: object, **more: object) -> float:
        if len(given) != 1 or more:
            raise UsageError(
                f"{metric.name} takes counts, as in {metric.name}(cf.count(actual=..., "
                f"predicted=...)). For scikit-learn's scoring=, use cf.scorer({metric.name!r})."
            )
        return call(metric, *given)

    return cast(Call, checked)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Metric:
    """A named function of counts. `str(metric)` is the name that `lookup` takes."""

    name: str
    title: str
    meaning: str
    formula: str
    better: Better
    range: tuple[float, float]
    aliases: tuple[str, ...] = ()
    undefined_when: str = "there are no rows"
    percent: bool = False
    _function: Callable[..., float]
    _takes_arrays: bool = False
    _of_each_cell: bool = False  # whether it is biased by every cell that the sample lacks
    _of_positive_only: bool = False  # whether it rests on a given fact about the positive class
    # The kinds of count that it can be taken from, and what to say where there is none of them.
    _reads: ClassVar[tuple[str, ...]] = ("matrix",)
    _needs: ClassVar[str] = f"one actual and one predicted class for each row. {OF_SEVERAL}"
    _of_one_class: ClassVar[bool] = False
    # How to make it again from its parts, if it was not defined at the top of a module.
    _recipe: tuple[Callable[..., "Metric"], tuple[object, ...]] | None = None

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Metric):
            return NotImplemented
        return (self._recipe or self._function) == (other._recipe or other._function)

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self._recipe or self._function.__qualname__

    def _value(self, subject: Subject) -> float:
        """The result as the function gave it, so that a proportion still has its terms."""
        raise NotImplementedError

    def _why_undefined(self, subject: Subject) -> str:
        return self.undefined_when

    def _over_the_rest(self) -> "Metric | None":
        """For an average that one undefined term leaves undefined: that of the other terms."""
        return None

    def _part(self, subject: Subject) -> Any:
        """Of a value with several kinds of count, the one that this metric reads."""
        kinds = subject._kinds if isinstance(subject, Bundle) else {}
        return next((kinds[kind] for kind in self._reads if kind in kinds), subject)

    def _refusal(self, subject: object, remedy: str) -> UsageError:
        return UsageError(f"{self.name} cannot take a {type(subject).__name__}. {remedy}")


class OfFourCounts(Metric):
    """A function of one `Counts`."""

    _of_one_class = True
    _remedy: ClassVar[str]  # for a caller who gives it anything else

    @of_counts_alone
    def __call__(self, counts: Counts, /) -> float:
        return float(self._value(counts))

    def _value(self, subject: Subject) -> float:
        if isinstance(subject, Counts):
            return self._function(subject)
        raise self._refusal(subject, self._remedy.format(name=self.name))


class CountsMetric(OfFourCounts):
    """A metric of one class against the rest. Takes a `Counts`."""

    _reads: ClassVar[tuple[str, ...]] = BY_LABEL
    _remedy = (
        "It describes one class: call {name}(m.counts(label)), per_class({name}, m) or "
        "macro({name})(m)."
    )


class SelectionMetric(CountsMetric):
    """A metric of the predictions alone, which needs no truth."""

    # The matrix may have turned an invalid answer into a false alarm, which is no selection.
    _reads = ("answers", *BY_LABEL, "decisions")
    _needs = "--predicted or a --threshold. A score alone has a scoring_rate."


class ScoringMetric(OfFourCounts):
    """A metric of scores with no truth. In its `Counts`, the high ones are predicted positive."""

    _reads = ("standings",)
    _needs = "--no-actual and a --score, with no --threshold."
    _remedy = f"It needs {_needs}"


class MatrixMetric(Metric):
    """A metric of all classes together. Takes a `Matrix` or a `Counts`."""

    @of_counts_alone
    def __call__(self, matrix: Matrix | Counts | Bundle, /) -> float:
        return float(self._value(matrix))

    def _value(self, subject: Subject) -> float:
        return self._function(self._matrix(subject))

    def _matrix(self, subject: Subject) -> Matrix:
        if isinstance(subject := self._part(subject), Matrix):
            return subject
        if isinstance(subject, Counts):
            return Matrix._of(subject)
        if isinstance(subject, Multilabel):
            raise self._refusal(subject, OF_SEVERAL)
        raise self._refusal(
            subject, "Pass a Matrix or a Counts, such as count(actual=..., predicted=...) gives."
        )


class ScoresMetric(Metric):
    """A metric of one class over all thresholds. Takes a `Scores`."""

    _reads = ("scores", "rankings")
    _needs = "scores. Name their column with --score, or give --probabilities."
    _of_one_class = True

    @of_counts_alone
    def __call__(self, scores: Scores, /) -> float:
        return float(self._value(scores))

    def _value(self, subject: Subject) -> float:
        if isinstance(subject, Scores | Ranking):
            return self._function(subject)
        if isinstance(self._part(subject), Rankings):
            remedy = f"call per_class({self.name}, p) or macro({self.name})(p)"
            raise self._refusal(subject, f"It describes one class: {remedy}.")
        raise self._refusal(subject, "It needs scores: see count_scores, or --score.")
