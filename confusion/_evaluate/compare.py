"""Results on different rows, side by side. benchmarks/validation.py measures the false alarms."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

from confusion._base.errors import InputError, UsageError
from confusion._base.frozen import FrozenMap
from confusion._base.labels import as_text
from confusion._base.numeric import np
from confusion._base.placeholders import has_date
from confusion._base.text import decimal, plural, quoted
from confusion._counts.row_type import RowType
from confusion._counts.scores import DEFAULT_THRESHOLD
from confusion._evaluate.measures_to_compare import Measure, built_in, measures_of, plain_spelling
from confusion._features.scores.bands import band_starts
from confusion._metrics.arithmetic import actual_positives, predicted_positives
from confusion._metrics.composite import in_sentence
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, figure, quote
from confusion._result.records import Finding, finding
from confusion._result.side_by_side import Difference, SideBySide
from confusion._result.signature import signature_of
from confusion._result.summary import banner
from confusion._stats.contrast import subtract
from confusion._stats.estimate import Estimate
from confusion._stats.estimator import Estimator
from confusion._stats.stability import stability_index

_NOTABLE_PSI = (
    0.1  # the usual limit in credit scoring; and from the next one, a shift is called large
)
_LARGE_PSI = 0.25
_MOST_IN_A_FINDING = 3
_SAME_OBJECTS = "both were counted from the same file, so they are not independent samples"
_SAME_ROWS = (
    "it is of the same rows. To compare two models on those, put both columns in one file and "
    "name one with --baseline, whose test is paired"
)
Pair: TypeAlias = tuple[Measure, Measure]  # of the first result, and of another


def compare(results: Mapping[str, Evaluation], /) -> SideBySide:
    """Set results on different rows against the first, such as validation against development.

    The rows of each result are taken to be independent of the others'. For two models on the same
    rows, evaluate them together with `baseline=`. `report.write` takes what this gives.

    Args:
        results: Each result under its name. The first is the reference.

    >>> from confusion import Counts, evaluate
    >>> before = evaluate(Counts(tp=180, fp=20, fn=20, tn=180))
    >>> after = evaluate(Counts(tp=120, fp=20, fn=80, tn=180))
    >>> round(compare({"2025": before, "2026": after}).differences[0].metrics["recall"].value, 2)
    -0.3
    """
    if not isinstance(results, Mapping) or not all(
        isinstance(ev, Evaluation) for ev in results.values()
    ):
        raise UsageError("compare takes a mapping from a name to an Evaluation.")
    if len(results) < 2:
        raise InputError("There must be two or more results to compare.")
    results = {as_text(name, "compare"): ev for name, ev in results.items()}
    (first_name, first), *others = results.items()

    untested, tested = {}, {}
    for name, ev in others:
        if reason := _why_untested(first, ev):
            untested[name] = reason
        else:
            tested[name] = ev
        if reason == _SAME_ROWS and len(results) == 2 and not (ev.verdict or first.verdict):
            raise InputError(
                f"{quoted(name)} cannot be set against {quoted(first_name)}, since {reason}."
            )

    of_first = measures_of(first) if tested else {}
    pairs = {name: _shared(of_first, measures_of(ev)) for name, ev in tested.items()}
    tests = sum(len(shared) + 1 for shared in pairs.values())  # and one for each PSI
    corrected = first.settings.estimator.corrected_for(tests)
    differences, findings = [], list(_failed_jobs(results))
    for name, ev in tested.items():
        changes = _significant(pairs[name], corrected)
        psi, p_value = _stability(first, ev)
        difference = Difference(
            name=name,
            metrics=FrozenMap(_differences(first, ev)),
            psi=psi,
            psi_of="scores" if _have_like_scores(first, ev) else "predictions",
            significant=tuple(
                ours.metric.name for (ours, _), _ in changes if ours.part == "metric"
            ),
        )
        differences.append(difference)
        findings += _on_performance(first, first_name, name, changes)
        findings += _on_population(first_name, difference, changes, corrected.rejects(p_value))
    return SideBySide(
        results=results,
        differences=tuple(differences),
        findings=tuple(findings),
        untested=untested,
        notes=tuple(note for name, ev in tested.items() for note in _notes(first, name, ev)),
        tests=tests,
    )


def _why_untested(first: Evaluation, other: Evaluation) -> str | None:
    if not (first.rows.counted and other.rows.counted):
        return "one of the two has no rows"
    if first.row_type is not other.row_type or not _have_the_same_classes(first, other):
        return "its classes are different ones"
    if (first.reading.iou, first.reading.scheme) != (other.reading.iou, other.reading.scheme):
        return "its objects were matched in another way, with another --iou or --scheme"
    if signature_of(first)["positive class"] != signature_of(other)["positive class"]:
        return "its positive class is another"
    if not _share_rows(first, other):
        return None
    return _SAME_OBJECTS if first.row_type is RowType.MATCHED_OBJECT else _SAME_ROWS


def _have_the_same_classes(first: Evaluation, other: Evaluation) -> bool:
    """A class that one model predicts, and that is never actual, makes no other task."""

    def names(ev: Evaluation, *, actual_only: bool) -> set[str]:
        if not actual_only:
            return set(map(plain_spelling, ev.labels))
        return {plain_spelling(each.label) for each in ev.classes if actual_positives(each.counts)}

    if names(first, actual_only=False) == names(other, actual_only=False):
        return True
    actual = names(first, actual_only=True)
    return bool(actual) and actual == names(other, actual_only=True)


def _share_rows(first: Evaluation, other: Evaluation) -> bool:
    """Whether both took the same rows from one file, or matched all of one file of truth."""
    ours, theirs = first.reading, other.reading
    if (sorted(ours.where), ours.sheet) != (sorted(theirs.where), theirs.sheet):
        return False
    if any(map(has_date, ours.where)) and first.settings.as_of != other.settings.as_of:
        return False
    for one, another in product(first.sources, other.sources):
        is_whole_truth = one.is_truth and one.rows == first.rows.counted == other.rows.counted
        if (one.identity or is_whole_truth) and one.overlaps(another):
            return True
    return False


def _notes(first: Evaluation, name: str, other: Evaluation) -> Iterator[str]:
    ours, theirs = (
        [actual_positives(result.counts) for result in ev.classes] for ev in (first, other)
    )
    if ours and ours == theirs:
        can_be_paired = first.row_type is not RowType.MATCHED_OBJECT
        advice = ": evaluate both models together with --baseline" if can_be_paired else ""
        yield (
            f"{quote(name)} has as many rows of each class as the first result. If they are the "
            f"same rows, these tests are too cautious{advice}."
        )
    thresholds = {_threshold(first), _threshold(other)} - {None}
    if len(thresholds) > 1:
        yield f"{quote(name)} was evaluated at another threshold than the first result."


def _threshold(ev: Evaluation) -> float | None:
    if ev.reading.boxes:
        return DEFAULT_THRESHOLD if ev.reading.threshold is None else ev.reading.threshold
    return ev.scores.threshold if ev.scores else None


def _shared(ours: Mapping[Any, Measure], theirs: Mapping[Any, Measure]) -> list[Pair]:
    return [(measure, theirs[key]) for key, measure in ours.items() if key in theirs]


def _differences(first: Evaluation, other: Evaluation) -> Iterator[tuple[str, Estimate]]:
    for name in first.metrics:
        if name not in other.metrics:
            continue
        if metric := built_in(name):
            new, old = (
                ev.overall.subject(metric, ev.settings.label_for(metric)) for ev in (other, first)
            )
            yield name, first.settings.estimator.change(metric, new, old)
        else:
            yield name, subtract(other.metrics[name], first.metrics[name])


def _significant(pairs: Sequence[Pair], corrected: Estimator) -> list[tuple[Pair, Estimate]]:
    changes = (
        corrected.change(ours.metric, theirs.subject, ours.subject) for ours, theirs in pairs
    )
    return [
        (pair, change) for pair, change in zip(pairs, changes, strict=True) if change.excludes_zero
    ]


def _have_like_scores(first: Evaluation, other: Evaluation) -> bool:
    has_scores = first.overall.scores and other.overall.scores
    return bool(has_scores) and first.reading.reverse_score == other.reading.reverse_score


def _stability(first: Evaluation, other: Evaluation) -> tuple[float | None, float]:
    """The PSI in the first result's bands of scores or else in the classes, and its p-value."""
    if first.overall.lacks_a_stratum or other.overall.lacks_a_stratum:
        return None, 1
    if first.overall.scores and other.overall.scores and _have_like_scores(first, other):
        ours, theirs = first.overall.scores.ranking, other.overall.scores.ranking
        edges = ours.scores[band_starts(ours)[1:]]
        weights = [
            np.bincount(
                np.searchsorted(edges, ranking.scores, "right"),
                ranking.weights.sum(axis=0),
                len(edges) + 1,
            )
            for ranking in (ours, theirs)
        ]
    else:
        by_class = [_predictions(ev) for ev in (first, other)]
        names = sorted({*by_class[0], *by_class[1]})
        weights = [np.array([side.get(name, 0) for name in names], float) for side in by_class]
    if not all(side.any() for side in weights):
        return None, 1
    return stability_index(weights[0], weights[1], (_effective_rows(first), _effective_rows(other)))


def _predictions(ev: Evaluation) -> dict[str, float]:
    by_label = ev.overall.by_label
    return {
        plain_spelling(label): predicted_positives(by_label.against_rest(label))
        for label in ev.labels
    }


def _effective_rows(ev: Evaluation) -> float:
    """A cluster's rows may all have like scores, so it counts as one."""
    size = ev.overall.main_count.tallies.total().size
    return min(size, ev.clusters.count) if ev.clusters else size


def _failed_jobs(results: Mapping[str, Evaluation]) -> Iterator[Finding]:
    for verdict in ("fail", "undetermined"):
        for name, ev in results.items():
            if ev.verdict == verdict and (outcome := banner(ev)):
                yield finding(
                    "failed_rule", f"In {quote(name)}, {outcome.headline}", outcome.detail
                )


def _described(pair: Pair) -> str:
    ours, theirs = pair
    was, now = (
        figure(measure.metric.value_of(measure.subject), measure.metric) for measure in pair
    )
    title = (
        f"the share of {in_sentence(ours.title)}"
        if ours.part.endswith("share")
        else in_sentence(theirs.title)
    )
    return f"{title} is {now}, against {was}"


def _listed(sentences: Sequence[str]) -> str:
    hidden = len(sentences) - _MOST_IN_A_FINDING
    text = capital("; ".join(sentences[:_MOST_IN_A_FINDING]))
    return (
        f"{text}; and there {'is' if hidden == 1 else 'are'} {plural(hidden, 'more difference')}."
        if hidden > 0
        else f"{text}."
    )


def _on_performance(
    first: Evaluation, first_name: str, name: str, changes: Sequence[tuple[Pair, Estimate]]
) -> Iterator[Finding]:
    """One finding for what got worse, one for what got better, and one for the rest."""
    by_way: dict[str, list[tuple[Pair, Estimate]]] = {"worse": [], "differs": [], "better": []}
    for pair, change in changes:
        measure, _ = pair
        if measure.part.endswith("share"):
            continue
        if measure.metric.better is None:
            by_way["differs"].append((pair, change))
        else:
            is_better = (change.value > 0) == (measure.metric.better == "higher")
            by_way["better" if is_better else "worse"].append((pair, change))
    for way, alike in by_way.items():
        if not alike:
            continue
        # Of two classes, each one's errors only repeat the metrics of all rows.
        overall = [(pair, change) for pair, change in alike if pair[0].part == "metric"]
        shown = (
            overall if overall and len(first.labels) == 2 and first.positive is not None else alike
        )
        shown.sort(key=lambda item: "roc_auc" not in item[0][0].metric.name)
        sentences = [
            f"{_described(pair)}, a difference of "
            f"{first.phrases.difference(change, pair[0].metric, signed=True, corrected=True)}"
            if i == 0
            else _described(pair)
            for i, (pair, change) in enumerate(shown)
        ]
        verb = "differs from" if way == "differs" else f"does {way} than"
        yield finding(
            f"result_{way}", f"{quote(name)} {verb} {quote(first_name)}.", _listed(sentences)
        )


def _on_population(
    first_name: str,
    difference: Difference,
    changes: Sequence[tuple[Pair, Estimate]],
    psi_is_significant: bool,
) -> Iterator[Finding]:
    name = quote(difference.name)
    shares = [(pair, change) for pair, change in changes if pair[0].part.endswith("share")]
    if shares:
        # Of shares that add up to one, those that grew tell the story.
        shares = [(pair, change) for pair, change in shares if change.value > 0] or shares
        shares.sort(key=lambda item: -abs(item[1].value))
        headline = f"{name} has another mix of rows than {quote(first_name)}."
        yield finding("other_mix", headline, _listed([_described(pair) for pair, _ in shares]))
    if psi_is_significant and difference.psi is not None and difference.psi >= _NOTABLE_PSI:
        size = "a large" if difference.psi >= _LARGE_PSI else "a moderate"
        yield finding(
            "unstable",
            f"The {difference.psi_of} of {name} have shifted from those of {quote(first_name)}.",
            f"The population stability index is {decimal(difference.psi)}, which is usually read "
            f"as {size} shift.",
        )
