"""What holds for every metric."""

import math
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import confusion as cf
from confusion import frames, report
from confusion._metrics.catalogue import MAKERS
from tests.helpers import by_site, count, refused

EVERY = [*cf.catalogue, *map(cf.lookup, MAKERS.values()), cf.macro(cf.recall, undefined="skip")]
OF_MATRIX = [
    cf.for_class(metric, 0) if isinstance(metric, cf.CountsMetric) else metric
    for metric in EVERY
    if "matrix" in metric.reads and "dog" not in metric.name
]
LABELS = [0, 1, 2, 3]
ROWS = st.integers(0, 3).flatmap(
    lambda top: st.lists(
        st.tuples(st.integers(0, top), st.integers(0, top), st.sampled_from([0, 0.1, 1, 3, 250.5])),
        max_size=25,
    )
)


def counted(rows, weighted, labels=LABELS):
    actual, predicted, weights = zip(*rows, strict=True) if rows else ((), (), ())
    names = [[labels[i] for i in column] for column in (actual, predicted)]
    return count(*names, labels=labels, weights=weights if weighted else None)


def values(matrix):
    return pytest.approx([metric(matrix) for metric in OF_MATRIX], nan_ok=True, abs=1e-7)


@given(ROWS, st.integers(0, 25), st.booleans())
def test_counting_in_parts_and_adding_equals_counting_at_once(rows, cut, weighted):
    added = counted(rows[:cut], weighted) + counted(rows[cut:], weighted)
    assert [metric(counted(rows, weighted)) for metric in OF_MATRIX] == values(added)
    assert weighted or added == counted(rows, weighted)


@given(ROWS, st.randoms(), st.booleans())
def test_row_order_and_label_names_change_nothing(rows, random, weighted):
    renamed = counted(random.sample(rows, len(rows)), weighted, labels=[0, 70, -2, 5])
    assert [metric(counted(rows, weighted)) for metric in OF_MATRIX] == values(renamed)


@given(ROWS, st.booleans())
def test_values_stay_in_range(rows, weighted):
    for metric in OF_MATRIX:
        value = metric(counted(rows, weighted))
        assert math.isnan(value) or metric.range[0] <= value <= metric.range[1], metric


@pytest.mark.parametrize("metric", EVERY, ids=str)
def test_a_metric_has_one_name_and_pickles(metric):
    assert cf.lookup(metric.name) == metric == pickle.loads(pickle.dumps(metric))
    assert all(cf.lookup(alias) is metric for alias in metric.aliases)
    assert metric.meaning.endswith(".")
    assert metric not in cf.catalogue or getattr(cf, metric.name) is metric


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("recal", "'recall'"),
        ("f1_macro", r"'macro\(f1\)'"),
        ("f2", r"'fbeta\(2\)'"),
        ("fbeta", r"fbeta\(2\)"),
        ("macro(recal)", "'recall'"),
        ("fbeta(-1)", "positive"),
        ("fbeta('x')", "Write it like"),
        ("fbeta(print(1))", "Write it like"),
        ("__import__('os').getcwd()", "no metric"),
        ("(" * 5000, "no metric"),
    ],
)
def test_lookup_runs_nothing_and_says_what_was_meant(name, hint):
    with refused(hint):
        cf.lookup(name)


@cf.metric(formula="min(recall, precision)", better="higher", range=(0, 1))
def weakest(c):
    """The lower of recall and precision."""
    return min(cf.recall(c), cf.precision(c))


@cf.matrix_metric(formula="min of recall", better="higher", range=(0, 1))
def worst_recall(m):
    """The recall of the worst class."""
    return min(cf.per_class(cf.recall, m).values())


def test_a_users_plain_division_by_zero_is_undefined():
    plain = cf.metric(formula="", better="higher")(lambda c: c.tp / (c.tp + c.fp))
    assert math.isnan(plain(cf.Counts(tp=0, fp=0, fn=1, tn=1)))


def test_a_users_own_metric_works_wherever_a_built_in_does():
    m = count("a" * 40 + "b" * 40 + "c" * 40, "a" * 30 + "b" * 45 + "c" * 45)
    groups = by_site(x=m, y=m + m)
    assert weakest(m.counts("a")) == worst_recall(m) == 0.75
    assert pickle.loads(pickle.dumps(cf.macro(weakest))) == cf.macro(weakest)
    for metric in (cf.macro(weakest), cf.for_class(weakest, "a"), worst_recall):
        found = cf.interval(metric, m)
        assert 0.5 < found.low < found.value < found.high < 1
        assert cf.disparity(metric, groups).difference.value == 0
        assert frames.table(groups, [metric])[metric.name].to_list() == [metric(m)] * 2
    ev = cf.evaluate(m, metrics=[weakest, worst_recall])
    assert not cf.check(ev, [cf.Rule(metric=worst_recall, at_least=0.8)])
    assert "The recall of the worst class." in report.html(cf.Evaluation.from_json(ev.to_json()))
