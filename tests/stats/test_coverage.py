"""Small seeded runs of `make simulate`. The bounds allow for their few draws."""

import numpy as np
import pytest

import confusion as cf
from benchmarks import designs, probabilities, rare_classes
from benchmarks.common import share_held
from confusion import frames, report
from tests.helpers import binary, by_site


def held(truth, samples, metric):
    return share_held(metric(truth), [cf.interval(metric, each) for each in samples])


@pytest.mark.parametrize(("clusters", "uneven"), [(20, True), (200, False)])
def test_under_clusters(clusters, uneven):
    generator = np.random.default_rng(0)
    truth = frames.count(designs.clustered_rows(generator, 400_000, 1, 0, classes=3))
    drawn = [
        designs.clustered_rows(generator, clusters, 10, 0.6, 0.8, 3, uneven) for _ in range(120)
    ]
    samples = [frames.count(each, cluster="id") for each in drawn]
    for metric in (cf.accuracy, cf.for_class(cf.f1, 1), cf.macro(cf.f1)):
        assert held(truth, samples, metric) >= 0.88, metric
    assert held(truth, map(frames.count, drawn), cf.accuracy) < 0.75


def test_equal_models_have_no_winner_under_clusters():
    generator = np.random.default_rng(1)
    drawn = (designs.clustered_rows(generator, 60, 10, 0.6) for _ in range(80))
    results = (frames.evaluate(each, cluster="id", baseline="old") for each in drawn)
    assert sum(bool(ev.comparison.winner) for ev in results) <= 8


@pytest.mark.parametrize(
    "design", [designs.class_sampled_down, designs.survey, designs.one_heavy_row]
)
def test_under_weights(design):
    def scores(frame):
        return cf.count_scores(actual=frame["actual"], score=frame["score"], weights=frame["w"])

    generator = np.random.default_rng(2)
    truth = scores(designs.clustered_rows(generator, 400_000, 1, 0).with_columns(w=1))
    drawn = (designs.clustered_rows(generator, 1000, 1, 0) for _ in range(120))
    samples = [scores(design(each, generator)) for each in drawn]
    for metric in (cf.roc_auc, cf.average_precision):
        assert held(truth, samples, metric) >= 0.88, metric
    for metric in (cf.accuracy, cf.mcc):
        assert held(truth.matrix, [each.matrix for each in samples], metric) >= 0.88, metric


@pytest.mark.parametrize("rows_a_class", [5, 13])
def test_with_a_long_tail(rows_a_class):
    found = rare_classes.long_tail_samples(77, 77 * rows_a_class, 150, np.random.default_rng(3))
    for metric in (cf.balanced_accuracy, cf.macro(cf.f1)):
        assert held(*found, metric) >= 0.88, metric


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("fixed", [True, False])
def test_with_two_rows_a_class(fixed):
    truth, samples = rare_classes.imagenet_samples(2, fixed, 30, np.random.default_rng(4))
    for metric in (cf.balanced_accuracy, cf.macro(cf.f1)):
        assert held(truth, samples, metric) >= 0.85, metric
    ev = cf.evaluate(samples[0], metrics=["mutual_information", "cramers_v"])
    assert "reads low, since classes have few rows" in report.html(ev).partition("</section>")[0]
    assert ev.metrics["mutual_information"].reason == "the classes have too few rows"
    assert cf.Evaluation.from_json(ev.to_json()) == ev


def test_with_probabilities():
    generator = np.random.default_rng(5)
    truth = probabilities.counted(generator, 300_000, 4, 1.6)
    samples = [probabilities.counted(generator, 500, 4, 1.6) for _ in range(120)]
    for metric in probabilities.METRICS:
        assert held(truth, samples, metric) >= 0.88, metric


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_winner_and_the_interval_of_accuracy_never_disagree(classes, weighted):
    for won in range(12):
        for lost in (0, 1, 3, 7):
            rest = list(range(classes)) * 20
            paired = cf.count_paired(
                actual=[1] * (won + lost) + rest,
                predicted=[1] * won + [0] * lost + rest,
                baseline=[0] * won + [1] * lost + rest,
                weights=np.arange(won + lost + len(rest)) % 3 + 1 if weighted else None,
            )
            found = cf.difference(cf.accuracy, paired)
            assert (cf.mcnemar(paired) < 0.05) == (not found.low <= 0 <= found.high)


def test_one_gap_has_one_interval():
    for missed in range(30, 70, 3):
        ev = cf.evaluate(
            by_site(a=binary(170, 20, 30, 180), b=binary(200 - missed, 20, missed, 180))
        )
        found = next(each for each in ev.disparities if each.metric == "false_negative_rate")
        gap = found.gaps[1]
        [rule] = cf.check(ev, [cf.Rule(metric="false_negative_rate", max_gap=0.5)]).rules
        assert rule.checks[0].estimate == found.difference
        assert max(gap.difference.low, 0) == found.difference.low
        assert gap.significant == (gap.difference.low > 0) == bool(found.clearest)
        assert gap.significant == any(each.kind == "group_gap" for each in ev.findings)
