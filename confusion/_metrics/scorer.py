"""A metric as scikit-learn's `scoring=` takes it."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

from confusion._arrays.count import count, count_scores
from confusion._arrays.multilabel import count_multilabel
from confusion._arrays.probabilities import count_probabilities
from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, as_label, classes_of, match
from confusion._base.numeric import np
from confusion._metrics.catalogue import resolve
from confusion._metrics.checks import direction
from confusion._metrics.risks import net_benefit
from confusion._metrics.types import Metric, Subject


def scorer(metric: Metric | str, /, *, positive: Label | None = None) -> Any:
    """The metric for `scoring=` in scikit-learn's `cross_val_score`, `GridSearchCV` and the rest.

    Greater is always better, so a metric such as `log_loss` is negated. An undefined value scores
    minus infinity, so that it is never chosen, with a warning that says why. Under metadata routing
    the scorer asks for `sample_weight`.

    Args:
        metric: A metric, or its name.
        positive: The class that a metric of one class is about. Of 0 and 1, it is 1.

    >>> from sklearn.dummy import DummyClassifier
    >>> features, actual = [[0]] * 4, [0, 1, 1, 1]
    >>> scorer("balanced_accuracy")(DummyClassifier().fit(features, actual), features, actual)
    0.5
    """
    chosen = resolve(metric)
    is_higher_better = direction(chosen, "scorer") > 0  # which fails now, and not in every fold
    if chosen.reads == ("answers",):
        raise InputError(f"{chosen.name} needs {chosen.needs.description}")
    if positive is not None and not chosen.of_one_class:
        raise InputError(f"{chosen.name} is of all classes together, so it takes no positive=.")

    from sklearn import get_config
    from sklearn.metrics import make_scorer

    positive = None if positive is None else as_label(positive, "positive=")
    keywords = {} if positive is None else {"pos_label": positive}
    made = make_scorer(
        _of_predictions, greater_is_better=is_higher_better, metric=chosen, **keywords
    )
    if get_config()["enable_metadata_routing"]:
        made.set_score_request(sample_weight=True)
    takes_predictions = not {"matrix", "labelsets"}.isdisjoint(chosen.reads)
    return made if takes_predictions else _ScorerOfProbabilities(chosen, positive, made)


def _of_predictions(
    y_true: Any,
    y_pred: Any,
    *,
    metric: Metric,
    pos_label: Label | None = None,
    sample_weight: Any = None,
) -> float:
    """The arguments have the names that scikit-learn looks for."""
    shape = np.shape(y_true)
    if len(shape) == 2 and shape[1] > 1:
        actual = y_true if hasattr(y_true, "tocsr") else np.asarray(y_true)  # to go by position
        sets = count_multilabel(
            actual=actual, predicted=y_pred, labels=range(shape[1]), weights=sample_weight
        )
        return _value(
            metric,
            sets.counts(_positive_class(metric, sets.classes, pos_label))
            if metric.of_four_counts
            else sets,
        )
    matrix = count(actual=np.ravel(y_true), predicted=np.ravel(y_pred), weights=sample_weight)
    if not metric.of_one_class:
        return _value(metric, matrix)
    # A fold may lack the positive class, as both its truth and its predictions may.
    is_absent = (
        pos_label is not None
        and len(matrix.labels) == 1
        and match(pos_label, matrix.labels) is None
    )
    label = (
        pos_label if is_absent else _positive_class(metric, matrix.classes.completed(), pos_label)
    )
    return _value(metric, matrix.against_rest(cast(Label, label)))


def _value(metric: Metric, subject: Subject) -> float:
    """The metric, or the worst value that there is where it is undefined."""
    value = float(metric.value_of(subject))
    if not math.isnan(value):
        return value
    warnings.warn(
        f"{metric.name} is undefined here: {metric.why_undefined(subject)}.", stacklevel=2
    )
    return -math.inf * direction(metric, "scorer")


def _positive_class(metric: Metric, classes: Classes, named: Label | None) -> Label:
    label = classes.positive(named)
    if label is None:
        raise InputError(
            f"{metric.name} describes one class. Give positive=, or use macro({metric.name})."
        )
    return label


@dataclass(frozen=True, repr=False)
class _ScorerOfProbabilities:
    """`make_scorer` would not say which class each column is of, and a fold may lack some.

    So this asks the estimator itself, and leaves the routing of metadata to the scorer in
    `_router`.
    """

    _metric: Metric
    _positive: Label | None
    _router: Any

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        subject = self._counted(estimator, X, np.ravel(y), sample_weight)
        return direction(self._metric, "scorer") * _value(self._metric, subject)

    def __repr__(self) -> str:
        return f"scorer({self._metric.name})"

    def get_metadata_routing(self) -> Any:
        return self._router.get_metadata_routing()

    def set_score_request(self, **requests: object) -> Self:
        self._router.set_score_request(**requests)
        return self

    def _accept_sample_weight(self) -> bool:
        """scikit-learn's searches call this on each scorer, where they have several."""
        return True

    def _counted(self, estimator: Any, rows: Any, actual: Any, weights: Any) -> Subject:
        known = np.ravel(getattr(estimator, "classes_", [])).tolist()
        # The rows that the model learnt from may have lacked a class, as these rows may.
        labels = [*known, *dict.fromkeys(actual.tolist())]
        classes = classes_of(as_label(label, "the classes") for label in labels).completed()
        if self._metric.form != "ranking":
            probabilities = _probabilities(estimator, rows, known, classes.labels)
            return count_probabilities(
                actual=actual, probabilities=probabilities, labels=classes.labels, weights=weights
            )
        positive = _positive_class(self._metric, classes, self._positive)
        is_of_risks = self._metric.maker is net_benefit
        scores = (
            _probabilities(estimator, rows, known, [positive])[:, 0]
            if is_of_risks
            else _scores(estimator, rows, known, positive)
        )
        return count_scores(actual=actual == positive, score=scores, positive=True, weights=weights)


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
