"""Cases in which other tools give a wrong number in silence. Each answer is derived by hand."""

import math

import numpy as np
import pytest

import confusion as cf
from tests.helpers import count, refused


def test_fifty_cats_and_fifty_dogs():
    c = cf.Counts(tn=15, fp=35, fn=40, tp=10)
    assert (cf.sensitivity(c), cf.specificity(c)) == (0.2, 0.3)
    assert (cf.accuracy(c), cf.error_rate(c)) == (0.25, (35 + 40) / 100)
    assert (cf.precision(c), cf.f1(c)) == (2 / 9, 4 / 19)
    assert (cf.false_positive_rate(c), cf.false_negative_rate(c)) == (0.7, 0.8)
    assert type(cf.recall(c)) is float


def test_five_cats_among_dogs():
    m = count("c" * 5 + "d" * 95, "d" * 100)
    assert cf.accuracy(m) == 0.95
    assert cf.recall(m.counts("c")) == cf.f1(m.counts("c")) == 0
    assert math.isnan(cf.precision(m.counts("c")))


def test_a_zero_denominator_is_undefined_and_nothing_else_is():
    assert math.isnan(cf.f1(count([0, 0, 0], [0, 0, 0]).counts(1)))
    missed = count([1, 0, 0], [0, 0, 0]).counts(1)
    assert math.isnan(cf.precision(missed))
    assert cf.f1(missed) == 0
    assert math.isnan(cf.mcc(count([1, 1, 0], [1, 1, 1])))


@pytest.mark.parametrize("labels", [None, [1, 2, 3, 4, 5]])
def test_quadratic_kappa_keeps_the_distance_of_absent_classes(labels):
    assert cf.quadratic_kappa(count([1, 2, 5, 5], [2, 1, 5, 2], labels=labels)) == pytest.approx(
        13 / 24
    )


def test_words_need_a_declared_order():
    with refused("order"):
        cf.quadratic_kappa(count("abee", "baeb"))
    assert cf.quadratic_kappa(count("abee", "baeb", labels=list("abcde"))) == pytest.approx(13 / 24)


@pytest.mark.parametrize("whole", [int, np.int64])
def test_huge_counts_neither_overflow_nor_cancel(whole):
    c = cf.Counts(tp=whole(3), fp=whole(1), fn=whole(1), tn=whole(10**16))
    assert cf.mcc(c) == pytest.approx(0.75, abs=1e-12)
    assert cf.kappa(c) == pytest.approx(0.75, abs=1e-12)
    assert 0.2 < cf.interval(cf.mcc, c).low < 0.75 < cf.interval(cf.mcc, c).high < 1


def test_an_average_ignores_a_class_that_is_in_neither_column():
    assert cf.macro(cf.f1)(count("ab", "ab", labels=list("abcd"))) == 1


def test_any_other_undefined_class_is_the_callers_choice():
    m = count("aabc", "aabb")  # precision is 1, 1/2 and undefined
    assert math.isnan(cf.macro(cf.precision)(m))
    assert cf.macro(cf.precision, undefined="skip")(m) == 0.75
    assert cf.macro(cf.precision, undefined="zero")(m) == 0.5
    assert cf.weighted(cf.precision, undefined="skip")(m) == 2.5 / 3
    assert "'c'" in cf.interval(cf.macro(cf.precision), m).reason


def test_balanced_accuracy_is_over_the_actual_classes():
    assert cf.balanced_accuracy(count("aabb", "acbb")) == 0.75


def test_expected_cost():
    assert cf.expected_cost(fp=2, fn=10)(cf.Counts(tp=5, fp=3, fn=1, tn=11)) == (6 + 10) / 20


def test_a_metric_of_one_class_says_what_to_call_on_a_matrix():
    with pytest.raises(TypeError, match=r"per_class\(recall, m\)"):
        cf.recall(count("ab", "ab"))
