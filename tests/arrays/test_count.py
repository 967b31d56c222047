import enum
import math
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import confusion as cf
from confusion._arrays import tally
from tests.helpers import count, refused


def test_declared_labels_give_the_shape_even_without_rows():
    assert count("aaa", "aaa", labels=["a", "b"]).to_table() == [[3, 0], [0, 0]]
    assert count("", "", labels=["a", "b"]).to_table() == [[0, 0], [0, 0]]


def test_a_label_outside_the_declared_ones_is_named():
    with refused("'c'"):
        count("aaab", "accb", labels=["a", "b"])


@pytest.mark.parametrize(
    "predicted", [[1.0, 0.0, 1.0], [True, False, True], np.array([1, 0, 1], np.int8)]
)
def test_whole_numbers_match_whatever_their_type(predicted):
    m = cf.count(actual=[1, 0, 1], predicted=predicted)
    assert cf.accuracy(m) == 1
    assert repr(m.labels) == "(0, 1)"


def test_enums_count_by_their_values():
    pet = enum.Enum("Pet", {"CAT": "cat", "DOG": "dog"})
    assert count([pet.CAT, pet.DOG], ["cat", "cat"]).to_table() == [[1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("actual", "predicted", "cause"),
    [
        (["1", "0"], [1, 0], "mix text"),
        ([1, None], [1, 0], "missing in actual"),
        ([1, 0], [1, math.nan], "missing in predicted"),
        (pd.Series([1, pd.NA], dtype="Int64"), [1, 0], "missing in actual"),
        (np.ma.array([1, 0], mask=[0, 1]), [1, 0], "missing in actual"),
        ([1, 0], [0.9, 0.2], "scores or probabilities"),
        ([1, 0], [1], "actual has 2 and predicted has 1"),
        (np.eye(2), [1, 0], "shape"),
        ([[1, 0], [0, 1]], [1, 0], "one label"),
        (["\ud800"], ["a"], "not valid text"),
        ("y", "p", "confusion.frames"),
    ],
)
def test_bad_labels_name_their_cause(actual, predicted, cause):
    with refused(cause):
        cf.count(actual=actual, predicted=predicted)


@pytest.mark.parametrize("weights", [[3, -1], [3], [1, math.nan], [1, math.inf], [1, "x"]])
def test_bad_weights_are_an_error(weights):
    with refused("weights"):
        count("ab", "ab", weights=weights)


def test_series_pair_by_position_and_not_by_index():
    actual, predicted = pd.Series(["a", "b"], index=[0, 1]), pd.Series(["a", "b"], index=[1, 0])
    assert cf.accuracy(cf.count(actual=actual, predicted=predicted)) == 1


def test_words_of_our_own_are_ordinary_classes():
    labels = ["<unk>", "accuracy", "total"]
    assert cf.per_class(cf.f1, count(labels, labels)) == dict.fromkeys(labels, 1.0)


def test_generators_and_zero_weights():
    m = cf.count(actual=iter("ab"), predicted=(x for x in "aa"), weights=iter([2, 0]))
    assert m.to_table() == [[2, 0], [0, 0]]


def outcome(actual, predicted, weights):
    try:
        m = cf.count(actual=actual, predicted=predicted, weights=weights)
    except cf.ConfusionError as error:
        return str(error).split("(")[0]
    return repr(m.labels), m


VALUES = {
    "int8": st.integers(-128, 127),
    "int64": st.integers(-3, 3) | st.sampled_from([-(2**63), 2**63 - 1, 2**40]),
    "uint64": st.sampled_from([0, 1, 2**64 - 1, 2**63]),
    "bool": st.booleans(),
    "float64": st.sampled_from([0.0, -0.0, 1.0, -2.0, 1e18, math.nan]),
    "str": st.sampled_from(["a", "b", "nan", ""]),
}


@pytest.mark.parametrize("dtype", VALUES)
@given(data=st.data(), weighted=st.booleans(), null=st.booleans())
def test_fast_paths_give_the_answers_and_errors_of_the_plain_one(dtype, data, weighted, null):
    rows = data.draw(st.lists(st.tuples(VALUES[dtype], VALUES[dtype]), min_size=1, max_size=30))
    columns = [list(column) for column in zip(*rows, strict=True)]
    weights = [i % 3 for i in range(len(rows))] if weighted else None
    arrays = [np.array(column, dtype) for column in columns]
    series = [pl.Series(array) for array in arrays]
    forms = [arrays, series, [arrays[0], series[1]], [pd.Series(each) for each in arrays]]
    if null:
        columns[0][0] = None
        forms = [[series[0].scatter(0, None), series[1]]]
        forms.append([pa.array(each.to_list(), each.to_arrow().type) for each in forms[0]])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tally, "_CHUNK", 4)
        for form in forms:
            assert outcome(*form, weights) == outcome(*columns, weights)


def test_chunks_whose_ranges_differ_add_up():
    actual = np.sort(np.random.default_rng(0).integers(-40, 40, 300_000))
    predicted = actual[::-1] // 3
    counted = Counter(zip(actual.tolist(), predicted.tolist(), strict=True))
    assert cf.count(actual=actual, predicted=predicted).cells == counted
