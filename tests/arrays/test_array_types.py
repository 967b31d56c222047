"""Arrays as models and libraries give them: with nulls, narrow floats, padding and more axes."""

from array import array

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import confusion_matrix

import confusion as cf
from confusion import frames
from tests.helpers import refused

WORDS = ["a", None, "b"]
STRINGS = np.dtypes.StringDType(na_object=None) if hasattr(np.dtypes, "StringDType") else object
CODED = pa.chunked_array([pa.array(WORDS).dictionary_encode()])
WITH_A_NULL = {
    "object": np.array(WORDS, object),
    "string dtype": np.array(WORDS, STRINGS),
    "masked": np.ma.array(["a", "a", "b"], mask=[0, 1, 0]),
    "masked column": np.ma.array([[1], [1], [0]], mask=[[0], [1], [0]]),
    "arrow": pa.array(WORDS),
    "arrow integers": pa.array([1, None, 0]),
    "arrow booleans": pa.chunked_array([[True, None], [False]]),
    "arrow dictionary": CODED.chunk(0),
    "arrow chunked dictionary": CODED,
    "narwhals": nw.from_native(CODED, series_only=True),
    "arrow null in the dictionary": pa.array(WORDS).dictionary_encode(null_encoding="encode"),
    "pandas arrow dictionary": pd.Series(pd.arrays.ArrowExtensionArray(CODED)),
    "pandas arrow array": pd.arrays.ArrowExtensionArray(CODED),
    "pandas arrow frame": pd.DataFrame({"y": pd.arrays.ArrowExtensionArray(CODED)}),
    "pandas categorical": pd.Categorical(WORDS),
    "pandas text": pd.Series(WORDS, dtype="string"),
    "pandas booleans": pd.array([True, None, False]),
    "pandas sparse": pd.arrays.SparseArray([1, np.nan, 0]),
    "polars": pl.Series(WORDS),
    "polars enum": pl.Series(WORDS, dtype=pl.Enum(["a", "b"])),
    "polars floats": pl.Series([1.0, None, 0.0]),
    "polars booleans": pl.Series([True, None, False]),
}


@pytest.mark.parametrize("kind", WITH_A_NULL)
@pytest.mark.parametrize("weights", [None, [1, 2, 3]])
def test_a_null_is_never_a_class(kind, weights):
    with refused("missing in actual"):
        cf.count(actual=WITH_A_NULL[kind], predicted=WITH_A_NULL[kind], weights=weights)


HOLDERS = {
    "numpy": lambda a: a,
    "scalars": list,
    "scalars and floats": lambda a: [a[0], a[1], 0.9],
    "arrays of one value": lambda a: list(map(np.array, a)),
    "standard library": lambda a: array(a.dtype.char, a) if a.itemsize > 2 else a,
    "objects": lambda a: np.array(list(a), object),
    "column": lambda a: a[:, None],
    "masked": lambda a: np.ma.array(a, mask=False),
    "pandas": pd.Series,
    "pandas nullable": lambda a: pd.Series(a).convert_dtypes() if a.itemsize > 2 else a,
    "pandas arrow": lambda a: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(a))),
    "arrow": pa.array,
    "arrow chunks": lambda a: pa.chunked_array([a[:1], a[1:]]),
    "polars": pl.Series,
}
# As float16, 0.1 is stored below its digits, and as float32, 0.7 is. The score at the cut counts.
CUTS = [(0.1, [[0, 1], [0, 2]]), (0.7, [[1, 0], [0, 2]])]
FLOATS = [np.float16, np.float32, np.float64]


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("dtype", FLOATS)
def test_a_score_equals_the_threshold_with_its_digits(holder, dtype):
    score = HOLDERS[holder](np.array([0.1, 0.7, 0.9], dtype))
    for cut, table in CUTS:
        for threshold in (cut, dtype(cut), np.array(cut, dtype)):
            scores = cf.count_scores(actual=[0, 1, 1], score=score, threshold=threshold)
            assert scores.matrix.to_table() == table


def test_narrow_fractions_as_labels_match_their_digits():
    m = cf.count(actual=np.array([0.1, 0.7], np.float32), predicted=[0.1, 0.7])
    assert m.cells == {(0.1, 0.1): 1, (0.7, 0.7): 1}


def test_masks_are_paired_value_by_value_without_the_ignored():
    generator = np.random.default_rng(0)
    actual = generator.choice(np.array([0, 1, 2, 255], np.uint8), (2, 8, 8))
    predicted = np.asfortranarray(generator.integers(3, size=(2, 1, 8, 8)))
    weights, kept = generator.integers(1, 4, (2, 8, 8)), actual != 255
    expected = confusion_matrix(actual[kept], predicted[:, 0][kept], sample_weight=weights[kept])
    m = cf.count(actual=actual, predicted=predicted, weights=weights, ignore=255)
    assert m.to_table() == expected.tolist()


@pytest.mark.parametrize("holder", [list, np.array, pl.Series, pa.array])
@pytest.mark.parametrize("ignore", [-100, [-100, 7], "-100", np.int64(-100), np.array(-100)])
def test_what_an_ignored_row_holds_does_not_matter(holder, ignore):
    actual, predicted = holder([0, -100, 1]), holder([0, None, 0])
    assert cf.count(actual=actual, predicted=predicted, ignore=ignore).to_table() == [
        [1, 0],
        [1, 0],
    ]
    paired = cf.count_paired(actual=actual, predicted=predicted, baseline=actual, ignore=ignore)
    assert paired.baseline.to_table() == [[1, 0], [0, 1]]
    score = np.ma.array(np.array([0.05, 0, 0.1], np.float16), mask=[0, 1, 0])
    scores = cf.count_scores(actual=actual, score=score, threshold=0.1, ignore=ignore)
    assert scores.matrix.to_table() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("holder", [pa.array, pd.array, pl.Series])
def test_a_gap_in_an_ignored_row_rounds_no_long_label(holder):
    long = 2**60 + 1
    m = cf.count(actual=[long, -100], predicted=holder([long, None]), ignore=-100)
    assert m.cells == {(long, long): 1}


@pytest.mark.parametrize(
    "score", [pd.array([0.7, None, 0.1], "Float32"), pa.array([0.7, None, 0.1], pa.float32())]
)
def test_a_gap_in_an_ignored_row_moves_no_narrow_score(score):
    scores = cf.count_scores(actual=[1, -100, 0], score=score, threshold=0.7, ignore=-100)
    assert scores.matrix.to_table() == [[1, 0], [0, 1]]


ONE_HOT = np.eye(3)[[0, 1, 2, 2]]


@pytest.mark.parametrize(
    ("actual", "predicted"),
    [
        (ONE_HOT, [0, 1, 2, 2]),
        ([0, 1, 2, 2], np.full((4, 3), 1 / 3)),
        ([0, 1, 2, 2], ONE_HOT.tolist()),
        (ONE_HOT, ONE_HOT),
        (0.7 * ONE_HOT + 0.1, 0.7 * ONE_HOT + 0.1),
        (ONE_HOT.T[None], ONE_HOT.T[None]),
        (np.zeros((2, 3)), np.zeros((3, 2))),
        (pd.DataFrame(ONE_HOT), pd.DataFrame(ONE_HOT)),
    ],
)
def test_a_row_for_each_class_is_never_flattened(actual, predicted):
    with refused("argmax"):
        cf.count(actual=actual, predicted=predicted)


@pytest.mark.parametrize("keyword", ["actual", "weight", "score"])
@pytest.mark.parametrize("values", [[0, 1], np.array([0, 1]), pl.Series([0, 1])])
def test_values_in_place_of_a_column_name(keyword, values):
    with refused(f"{keyword}= takes the name of a column.*confusion.count"):
        frames.evaluate(pl.DataFrame({"actual": [0, 1]}), **{keyword: values})
