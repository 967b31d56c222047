"""What a metric is: a small function, and what people need to know about it."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar, cast

from confusion._base.errors import UsageError
from confusion._base.labels import Label
from confusion._counts.bundles import Bundle, Probabilities
from confusion._counts.class_rankings import Rankings
from confusion._counts.confidence import Confidence
from confusion._counts.counts import Counts
from confusion._counts.decisions import Decisions
from confusion._counts.labelsets import LabelSets
from confusion._counts.losses import Losses
from confusion._counts.matrix import Matrix
from confusion._counts.mean import Mean
from confusion._counts.ranked_rows import Ranking
from confusion._counts.scores import Scores
from confusion._metrics.arithmetic import Term, uses_negatives
from confusion._metrics.needs import FOUR_COUNTS, MATRIX, ROW_LOSSES, SCORES_OF_A_CLASS, Needs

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

# How a metric is put together, which decides how its interval is found.
Form: TypeAlias = Literal[
    "formula",  # any function of four counts, or of a matrix
    "class sums",  # a function of sums over the classes
    "row mean",  # the mean of something that each row has
    "ranking",  # a function of one class's scores
    "ranking average",  # the mean of such over the classes
    "calibration",
    "named class",  # another metric, of the class that `for_class` names
]

NO_TRUE_NEGATIVES = "with a background there are no true negatives"
Call = TypeVar("Call", bound=Callable[..., float])


def of_counts_alone(call: Call) -> Call:
    """Make a metric's `__call__` explain itself when it gets anything but one argument.

    scikit-learn's `make_scorer` would pass it two arrays.
    """

    @functools.wraps(call)
    def checked(metric: "Metric", /, *args: object, **kwargs: object) -> float:
        if len(args) != 1 or kwargs:
            raise UsageError(
                f"{metric.name} takes counts, as in {metric.name}(cf.count(actual=..., "
                f"predicted=...)). For scikit-learn's scoring=, use cf.scorer({metric.name!r})."
            )
        return call(metric, *args)

    return cast(Call, checked)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Metric:
    """A named function of counts. `str(metric)` is the name that `lookup` takes.

    The subclasses here differ in what their call accepts, for type checkers. Whatever else other
    code needs to know about a metric is a field.
    """

    name: str
    title: str
    meaning: str
    formula: str
    better: Better
    range: tuple[float, float]
    aliases: tuple[str, ...] = ()
    undefined_when: str = "there are no rows"
    percent: bool = False

    function: Callable[..., Any]
    needs: Needs = MATRIX
    form: Form = "formula"
    of_one_class: bool = False
    takes_arrays: bool = False  # whether `function` also runs on arrays of simulated counts
    of_each_cell: bool = False  # whether it is biased by every cell that the sample lacks
    of_positive_only: bool = False  # whether it rests on a given fact about the positive class
    # How to make it again from its parts, if it was not defined at the top of a module.
    recipe: tuple[Callable[..., "Metric"], tuple[object, ...]] | None = None

    # For an average, or a metric of a named class.
    inner: "Metric | None" = None  # the metric of one class that it is made from
    label: Label | None = None
    pooled: "Metric | None" = None  # of a micro average: the metric that the summed counts get
    undefined: Undefined = "undefined"  # what becomes of a class or a row that has no value

    # For class sums.
    term: Term = lambda counts: ()  # what a class adds to each sum; first `nan` if it has no value
    every_class: bool = True  # whether a class that this sample lacks could belong in the sums
    classes_only: bool = False  # if not, invalid answers add a term as well
    plain_mean: bool = False  # whether a class of one row counts as much as any other

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Metric):
            return NotImplemented
        return (self.recipe or self.function) == (other.recipe or other.function)

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self.recipe or self.function.__qualname__

    @property
    def reads(self) -> tuple[str, ...]:
        """The kinds of count that it can be taken from, the best first."""
        return self.needs.kinds

    @property
    def of_four_counts(self) -> bool:
        """Whether it is a function of one class's tp, fp, fn and tn, as recall is."""
        return self.of_one_class and "matrix" in self.reads

    @property
    def sums_classes(self) -> bool:
        return self.form == "class sums"

    @property
    def maker(self) -> "Callable[..., Metric] | None":
        """The function in its `recipe`, such as `micro` or `fbeta`."""
        if self.recipe is None:
            return None
        maker, _ = self.recipe
        return maker

    @property
    def named_class(self) -> "tuple[Metric, Label] | None":
        """The two arguments of `for_class`, if that made it."""
        if self.inner is None or self.label is None:
            return None
        return self.inner, self.label

    def value_of(self, subject: Subject) -> float:
        """The result as the function gave it, so that a proportion still has its terms."""
        if self.lacks_negatives(subject):
            return math.nan
        if self.form == "row mean":
            return self.mean_of(subject).value
        value: float = self.function(self.taken_from(subject))
        return value

    def mean_of(self, subject: Subject) -> Mean:
        """For a row mean: the sums that its value and its interval come from."""
        mean: Mean = self.function(self.taken_from(subject))
        return mean

    def why_undefined(self, subject: Subject) -> str:
        return NO_TRUE_NEGATIVES if self.lacks_negatives(subject) else self.undefined_when

    def lacks_negatives(self, subject: Subject) -> bool:
        """Whether it needs true negatives, and the subject is of objects, which have none."""
        return not getattr(subject, "has_negatives", True) and self.needs_negatives

    @functools.cached_property
    def needs_negatives(self) -> bool:
        """A metric of all classes together does, unless it is an average or the user's own."""
        if self.of_four_counts:
            return uses_negatives(self.function)
        inner = self.inner or self.pooled
        if inner:
            return inner.needs_negatives
        return self.function.__module__.startswith("confusion.")

    def where_defined(self) -> "Metric | None":
        """For an average: the same one over only those terms that are defined."""
        if self.inner is None or self.maker is None or self.named_class:
            return None
        return self.maker(self.inner, "skip")

    def part_of(self, subject: Subject) -> Any:
        """Of a bundle, the kind of count that this metric reads. Any other subject, as it is."""
        kinds = subject.kinds if isinstance(subject, Bundle) else {}
        return next((kinds[kind] for kind in self.reads if kind in kinds), subject)

    def taken_from(self, subject: Subject) -> Any:
        """The subject as a type that the metric accepts; or an error that says what to pass."""
        if isinstance(subject, self.needs.types):
            return subject
        part = self.part_of(subject)
        if isinstance(part, self.needs.types):
            return part
        if isinstance(part, Counts) and Matrix in self.needs.types:
            return Matrix.of(part)
        remedy = self.needs.remedy(self.name, part)
        raise UsageError(f"{self.name} cannot take a {type(subject).__name__}. {remedy}")

    def one_class(self, subject: Subject) -> Subject:
        """For a metric of a named class: the counts of that class against the rest."""
        whole = self.taken_from(subject)
        counts: Subject = whole.against_rest(whole.classes.find(self.label))
        return counts


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CountsMetric(Metric):
    """A metric of one class against the rest. Takes a `Counts`."""

    needs: Needs = FOUR_COUNTS
    of_one_class: bool = True

    @of_counts_alone
    def __call__(self, counts: Counts, /) -> float:
        return float(self.value_of(counts))


class MatrixMetric(Metric):
    """A metric of all classes together. Takes a `Matrix` or a `Counts`."""

    @of_counts_alone
    def __call__(self, matrix: Matrix | Counts | Bundle, /) -> float:
        return float(self.value_of(matrix))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScoresMetric(Metric):
    """A metric of one class over all thresholds. Takes a `Scores`."""

    needs: Needs = SCORES_OF_A_CLASS
    form: Form = "ranking"
    of_one_class: bool = True

    @of_counts_alone
    def __call__(self, scores: Scores, /) -> float:
        return float(self.value_of(scores))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProbabilitiesMetric(Metric):
    """A metric of all classes' probabilities. Takes a `Probabilities`."""

    needs: Needs = ROW_LOSSES
    form: Form = "row mean"

    @of_counts_alone
    def __call__(self, probabilities: Probabilities, /) -> float:
        return float(self.value_of(probabilities))
