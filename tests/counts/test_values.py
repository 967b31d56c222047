import copy
import dataclasses
import math
import pickle

import numpy as np
import pytest

import confusion as cf
from tests.helpers import by_site, count, refused, table

PETS = table([[15, 35], [40, 10]], ["cat", "dog"])
WEIGHTED = count("aab", "abb", weights=[0.5, 2, 4])
VALUES = [
    cf.Counts(tp=1, fp=2, fn=3, tn=4),
    WEIGHTED.counts("a"),
    PETS,
    WEIGHTED,
    by_site(north=PETS, south=PETS + PETS),
    cf.count_paired(actual=[0, 1], predicted=[0, 1], baseline=[1, 1]),
    cf.count_scores(actual=[0, 1], score=[0.2, 0.7]),
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
class TestEveryValue:
    def test_compares_hashes_and_pickles(self, value):
        twin = pickle.loads(pickle.dumps(value))
        assert twin == value == copy.deepcopy(value)
        assert hash(twin) == hash(value)
        assert value + value != value

    def test_adds_as_it_merges(self, value):
        assert value + value + value == cf.merge([value] * 3)
        with pytest.raises(TypeError):
            value + 1

    def test_is_frozen(self, value):
        with pytest.raises(dataclasses.FrozenInstanceError):
            value.total = 0

    def test_prints_as_a_table(self, value):
        assert len(str(value).splitlines()) >= 3
        assert value._repr_html_().startswith("<table>")


def test_a_table_means_the_same_in_either_orientation():
    drawn = cf.Matrix.from_table([[10, 35], [40, 15]], labels=["dog", "cat"], rows="predicted")
    assert drawn.counts("dog") == PETS.counts("dog") == cf.Counts(tp=10, fp=35, fn=40, tn=15)
    assert PETS.to_table(rows="predicted") == [[15, 40], [35, 10]]
    assert PETS.cell(actual="cat", predicted="dog") == 35


def test_totals_and_shares():
    assert PETS.total == 100
    assert PETS.totals("actual") == {"cat": 50, "dog": 50}
    assert PETS.totals("predicted") == {"cat": 55, "dog": 45}
    assert PETS.shares(of="actual") == [[0.3, 0.7], [0.8, 0.2]]
    assert PETS.shares(of="actual", rows="predicted") == [[0.3, 0.8], [0.7, 0.2]]
    assert PETS.shares(of="predicted") == [[15 / 55, 35 / 45], [40 / 55, 10 / 45]]
    assert PETS.shares(of="total") == [[0.15, 0.35], [0.4, 0.1]]
    assert math.isnan(table([[1, 1], [0, 0]]).shares(of="actual")[1][0])


def test_orientation_and_roles_must_be_named():
    with pytest.raises(TypeError):
        cf.Matrix.from_table([[1]], labels=["a"])
    with pytest.raises(TypeError):
        cf.count([1], [1])
    with pytest.raises(TypeError):
        cf.Counts(1, 2, 3, 4)
    with refused("Did you mean 'actual'"):
        cf.Matrix.from_table([[1]], labels=["a"], rows="actuals")


@pytest.mark.parametrize("bad", [-1, math.nan, math.inf, "3", None])
def test_a_count_is_a_finite_number_not_below_zero(bad):
    with refused("finite number, zero or more"):
        cf.Counts(tp=bad, fp=0, fn=0, tn=0)
    with refused("finite number, zero or more"):
        table([[1, bad], [0, 1]])


def test_a_table_must_match_its_labels():
    with refused("as many rows"):
        table([[1, 2, 3], [4, 5, 9]], ["a", "b"])
    with refused("declared twice"):
        table([[1, 2], [3, 4]], ["a", "a"])


def test_adding_unites_labels_in_natural_order():
    assert (count(["c10"], ["c10"]) + count(["c2"], ["C3"])).labels == ("c2", "C3", "c10")
    assert count(["10", "2", "-1.5"], ["2"] * 3).labels == ("-1.5", "2", "10")


def test_a_declared_order_survives_adding_from_either_side():
    ordered, plain = count("b", "a", labels=["c", "b", "a"]), count("a", "b")
    assert (ordered + plain).labels == (plain + ordered).labels == ("c", "b", "a")


def test_a_weighted_zero_is_exactly_zero():
    m = count("aab", "aba", weights=[0.1, 0.2, 0.7])
    assert m.counts("a").tn == 0
    assert count("ab", "ab", weights=[1e17, 1.0]).counts("a").tn == 1


def test_unweighted_rows_add_to_weighted_ones_as_weights_of_one():
    assert WEIGHTED + count("a", "a") == count("aaba", "abba", weights=[0.5, 2, 4, 1])


def test_a_wrong_class_gets_its_near_match():
    with refused("Did you mean 'dog'"):
        PETS.counts("dgo")


def test_labels_stay_text_when_printed():
    m = count(["<b>", "x\x1b[31m"], ["<b>", "total"])
    assert "&lt;b&gt;" in m._repr_html_()
    assert "<b>" not in m._repr_html_()
    assert "\x1b" not in str(m)


def test_a_large_matrix_prints_briefly():
    m = cf.count(actual=np.arange(20_000), predicted=np.arange(20_000))
    assert len(str(m).splitlines()) < 25
    assert "20,000 classes" in str(m)


class TestGroups:
    groups = cf.Groups(
        {("x", 10): count("a", "a"), ("x", 2): count("b", "c"), (None, 2): count("a", "b")},
        by=["site", "age"],
    )

    def test_share_one_label_order_and_sort_naturally(self):
        assert list(self.groups) == [("x", 2), ("x", 10), (None, 2)]
        assert {m.labels for m in self.groups.values()} == {("a", "b", "c")}

    def test_a_marginal_adds_over_the_other_columns(self):
        assert self.groups.marginal("age")[(2,)] == count("ba", "cb")
        assert self.groups.overall == count("aba", "acb")

    def test_mistakes_are_named(self):
        with refused("Did you mean 'site'"):
            self.groups.marginal("sites")
        with pytest.raises(KeyError, match="no group"):
            self.groups["x"]
        with refused("do not add"):
            self.groups + self.groups.marginal("age")
        with refused("one kind"):
            cf.merge([self.groups, PETS])
