"""A metric as scikit-learn's `scoring=` takes it. scikit-learn itself is never imported."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from confusion._arrays.count import count, count_scores
from confusion._arrays.multilabel import count_multilabel
from confusion._arrays.probabilities import count_probabilities
from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, as_label, classes_of
from confusion._base.numeric import np
from confusion._metrics.catalogue import resolve
from confusion._metrics.checks import direction
from confusion._metrics.types import Metric, Subject


@dataclass(frozen=True, repr=False)
class Scorer:
    _metric: Metric
    _positive: Label | None

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        subject = self._counted(estimator, X, y, sample_weight)
        value = float(self._metric.value_of(subject))
        if math.isnan(value):
            why = self._metric.why_undefined(subject)
            warnings.warn(f"{self._metric.name} is undefined here: {why}.", stacklevel=2)
        return direction(self._metric, "scorer") * value

    def _accept_sample_weight(self) -> bool:
        """scikit-learn's searches call this on each scorer, where they have several."""
        return True

    def __repr__(self) -> str:
        positive = "" if self._positive is None else f", positive={self._positive!r}"
        return f"scorer({self._metric.name}{positive})"

    def _counted(self, estimator: Any, rows: Any, actual: Any, weights: Any) -> Subject:
        """Run the estimator on the rows, and count its output in the form that the metric reads."""
        shape = np.shape(actual)
        if len(shape) == 2 and shape[1] > 1:
            return self._counted_label_sets(estimator, rows, actual, weights)
        return self._counted_classes(estimator, rows, np.ravel(actual), weights)

    def _counted_label_sets(self, estimator: Any, rows: Any, actual: Any, weights: Any) -> Subject:
        predicted = estimator.predict(rows)
        is_sparse = hasattr(actual, "tocsr")
        if not is_sparse:
            actual = np.asarray(actual)  # so that a frame's columns are matched by position
        sets = count_multilabel(
            actual=actual, predicted=predicted, labels=range(actual.shape[1]), weights=weights
        )
        return (
            sets.counts(self._positive_class(sets.classes)) if self._metric.of_four_counts else sets
        )

    def _counted_classes(self, estimator: Any, rows: Any, actual: Any, weights: Any) -> Subject:
        metric = self._metric
        known = np.ravel(getattr(estimator, "classes_", [])).tolist()
        # The rows that the model learnt from may have lacked a class, as these rows may.
        labels = [*known, *dict.fromkeys(actual.tolist())]
        classes = classes_of(as_label(label, "the classes") for label in labels).completed()
        if metric.form == "ranking":
            positive = self._positive_class(classes)
            scores = _scores(estimator, rows, known, positive)
            return count_scores(
                actual=actual == positive, score=scores, positive=True, weights=weights
            )
        if "matrix" not in metric.reads:
            probabilities = _probabilities(estimator, rows, known, classes.labels)
            return count_probabilities(
                actual=actual, probabilities=probabilities, labels=classes.labels, weights=weights
            )
        matrix = count(actual=actual, predicted=np.ravel(estimator.predict(rows)), weights=weights)
        matrix = matrix.among(classes_of([*classes.labels, *matrix.labels]))
        return (
            matrix.counts(self._positive_class(matrix.classes)) if metric.of_one_class else matrix
        )

    def _positive_class(self, classes: Classes) -> Label:
        label = classes.positive(self._positive)
        if label is None:
            name = self._metric.name
            raise InputError(f"{name} describes one class. Give positive=, or use macro({name}).")
        return label


def _scores(estimator: Any, rows: Any, known: Sequence[Label], positive: Label) -> Any:
    """Each row's score for the positive class: the decision function, or else the probability.

    Probabilities saturate at 0 and 1, and then tie rows that a decision function does not.
    """
    if hasattr(estimator, "decision_function") and len(known) == 2 and positive in known:
        return estimator.decision_function(rows) * (1 if positive == known[1] else -1)
    return _probabilities(estimator, rows, known, [positive])[:, 0]


def _probabilities(
    estimator: Any, rows: Any, known: Sequence[Label], wanted: Sequence[Label]
) -> Any:
    """A column for each `wanted` class. One that the estimator does not know has zeros."""
    if not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"This metric needs predict_proba, which {type(estimator).__name__} lacks."
        )
    with_zeros_last = np.pad(estimator.predict_proba(rows), ((0, 0), (0, 1)))
    return with_zeros_last[:, [known.index(label) if label in known else -1 for label in wanted]]


def scorer(metric: Metric | str, /, *, positive: Label | None = None) -> Scorer:
    """The metric for `scoring=` in scikit-learn's `cross_val_score`, `GridSearchCV` and the rest.

    Greater is always better, so a metric such as `log_loss` is negated. A metric of one class
    means the `positive` class. An undefined value is `nan`, with a warning that says why.

    Args:
        metric: A metric, or its name.
        positive: The class that a metric of one class is about. Of 0 and 1, it is 1.

    >>> from sklearn.dummy import DummyClassifier
    >>> features, actual = [[0]] * 4, [0, 1, 1, 1]
    >>> scorer("balanced_accuracy")(DummyClassifier().fit(features, actual), features, actual)
    0.5
    """
    chosen = resolve(metric)
    direction(chosen, "scorer")  # fails now, and not in every fold, if neither way is better
    if chosen.reads == ("answers",):
        raise InputError(f"{chosen.name} needs {chosen.needs.description}")
    if positive is not None and not chosen.of_one_class:
        raise InputError(f"{chosen.name} is of all classes together, so it takes no positive=.")
    return Scorer(chosen, None if positive is None else as_label(positive, "positive="))
