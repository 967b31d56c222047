"""Lists and one-hot rows, where one class is meant and where several labels are."""

import json

import duckdb
import numpy as np
import polars as pl
import pytest

import confusion as cf
from confusion import frames
from tests.helpers import other_engines, refused

ANSWERS = pl.DataFrame({"actual": [*"ABB"], "predicted": [["A"], ["A"], ["B"]]})


def jsonl(**columns):
    return pl.DataFrame(columns).write_ndjson()


class TestOneClass:
    @other_engines
    def test_a_list_of_one_is_its_item(self, convert):
        assert frames.count(convert(ANSWERS)).to_table() == [[1, 0], [1, 1]]

    def test_its_items_keep_their_type(self):
        rows = pl.DataFrame({"actual": [0, 1], "predicted": [[1], [1]]})
        assert frames.count(rows).cells == {(0, 1): 1, (1, 1): 1}

    def test_a_list_within_a_list(self, file):
        path = file(jsonl(actual=[*"AB"], predicted=[[["A"]], [["A"]]]), "log.jsonl")
        for name in ("predicted", "predicted.0", "predicted.0.0"):
            assert frames.count(path, predicted=name).to_table() == [[1, 0], [1, 0]]

    def test_the_item_that_the_refusal_names(self, file, tmp_path):
        rows = pl.DataFrame({"actual": [*"AB"], "tries": [["A", "B"], ["B", "A"]]})
        rows.write_parquet(tmp_path / "log.parquet")
        files = file(rows.write_ndjson(), "log.jsonl"), tmp_path / "log.parquet"
        for source in (*files, rows, rows.to_pandas(), duckdb.from_arrow(rows.to_arrow())):
            with refused("as in 'tries.0'"):
                frames.evaluate(source, actual="actual", predicted="tries", invalid="wrong")
            assert cf.accuracy(frames.count(source, actual="actual", predicted="tries.0")) == 1

    def test_one_hot_lists(self, file):
        path = file("actual,predicted\n[1 0 0],[0 0 1]\n[0 1 0],[0 1 0]\n")
        assert frames.count(path, labels=[*"abc"]).cells == {("a", "c"): 1, ("b", "b"): 1}

    def test_one_hot_places_are_relabelled_as_the_predictions_are(self, file):
        path = file("actual,predicted\n[1 0],0\n[0 1],1\n")
        ev = frames.evaluate(path, relabel={"0": "dog", "1": "cat"}, labels=["cat", "dog"])
        assert ev.metrics["accuracy"].value == 1

    def test_one_hot_columns_with_no_answer(self, file):
        path = file("actual,p_a,p_b\na,1,0\nb,0,0\n")
        ev = frames.evaluate(path, actual="actual", predicted="p_*", invalid="wrong")
        assert ev.metrics["invalid_rate"].value == 0.5

    def test_ranges_in_brackets_are_classes(self, file):
        path = file('actual,predicted\n"[0,10]","(10,20]"\n"(10,20]","(10,20]"\n')
        assert set(frames.count(path).labels) == {"[0,10]", "(10,20]"}

    @other_engines
    def test_one_hot_columns_of_numbers(self, convert):
        rows = pl.DataFrame({"is_0": [1, 0], "is_1": [0, 1], "predicted": [1, 1]})
        matrix = frames.count(convert(rows), actual="is_*", predicted="predicted")
        assert matrix.to_table() == [[0, 1], [0, 1]]

    @pytest.mark.parametrize("row", ["1,1", "0,0"])
    def test_rows_that_are_not_one_hot_are_sent_to_multilabel(self, file, row):
        path = file(f"y_a,y_b,p_a,p_b\n1,0,1,0\n{row},{row}\n")
        with refused("line 3.*add --multilabel"):
            frames.evaluate(path, actual="y_*", predicted="p_*")
        ev = frames.evaluate(path, actual="y_*", predicted="p_*", multilabel=True)
        assert ev.metrics["subset_accuracy"].value == 1


class TestSeveralLabels:
    @pytest.mark.parametrize(
        ("plain", "printed"),
        [
            (["a", "b"], "[np.str_('a'), np.str_('b')]"),
            (["a", "b"], 'c("a", "b")'),
            (["a", "b"], "frozenset({'a', 'b'})"),
            (["a", "b"], "['a' 'b']"),
            (["a", "b"], "array(['a', 'b'], dtype='<U1')"),
            ([3, 7], "tensor([3, 7], device='cuda:0')"),
            ([3, 7], "[np.int64(3), np.int64(7)]"),
            ([3, 7], "[tensor(3), tensor(7)]"),
            ([3, 7], "c(3L, 7L)"),
            (["a", "b"], "WrappedArray(a, b)"),
            ([1, 0], "[ True False]"),
            ([1, 0], "tensor([1., 0.])"),
        ],
    )
    def test_a_list_however_it_was_printed(self, file, plain, printed):
        rows = pl.DataFrame({"actual": [json.dumps(plain)], "predicted": [printed]})
        ev = frames.evaluate(file(rows.write_csv()), multilabel=True)
        assert (ev.metrics["micro(f1)"].value, len(ev.labels)) == (1, 2)

    @pytest.mark.parametrize("printed", ["[0 1 ... 0 0]", "[0, 1, ..., 0, 0]"])
    def test_a_print_that_was_cut_short(self, printed):
        with refused("cut short"):
            frames.evaluate(
                pl.DataFrame({"actual": [printed], "predicted": [printed]}), multilabel=True
            )

    @pytest.mark.parametrize(
        "tags", [["B-X", "I-X", "O"], ["DET", "NOUN", "DET"], [0, 3, 4, 0, 7, 9]]
    )
    def test_sequences_of_tags_are_no_sets(self, tags):
        sides = {"actual": [tags], "predicted": [tags[1:] + tags[:1]]}
        with refused("sequences of tags"):
            frames.evaluate(pl.DataFrame(sides), multilabel=True)
        with refused("sequences of tags"):
            cf.count_multilabel(**sides)

    def test_a_range_as_r_prints_it(self):
        rows = pl.DataFrame({"actual": ["c(1, 3)", "1:3"], "predicted": ["c(1, 3)", "c(1, 2, 3)"]})
        assert frames.evaluate(rows, multilabel=True).metrics["subset_accuracy"].value == 1

    def test_bare_separators_at_the_end_are_no_rows(self, file):
        ev = frames.evaluate(file("actual,predicted\na;b,a\n,\nb,b\n,\n,\r\n,"), split=";")
        assert (ev.rows.read, ev.metrics["subset_accuracy"].value) == (3, pytest.approx(2 / 3))

    def test_a_row_of_many_wrong_labels_pairs_none_of_them(self):
        sets = cf.count_multilabel(actual=[set(range(100))], predicted=[set(range(100, 200))])
        assert json.loads(cf.evaluate(sets).to_json())["overall"]["label_counts"]["instead"] == {
            "cells": []
        }


class TestUnknownCells:
    OPTIONS = {"actual": "y_*", "multilabel": True, "null": ["-1"]}  # noqa: RUF012

    @pytest.fixture
    def rows(self):
        generator = np.random.default_rng(0)
        truth = generator.random((400, 3)) < 0.4
        risk = (0.3 * truth + 0.7 * generator.random(truth.shape)).round(3)
        marks = np.where(generator.random(truth.shape) < [0, 0.2, 0.5], -1, truth)
        columns = {f"y_{i}": marks[:, i] for i in range(3)}
        columns |= {f"p_{i}": risk[:, i] for i in range(3)}
        columns |= {f"old_{i}": 1 * (risk[:, i] > 0.6) for i in range(3)}
        return pl.DataFrame(columns).with_columns(id=pl.int_range(400) // 4, site=pl.col("y_2") < 0)

    @pytest.mark.parametrize("more", [{}, {"cluster": "id", "by": "site", "baseline": "old_*"}])
    def test_each_label_is_judged_on_the_rows_that_know_it(self, rows, more):
        from sklearn.metrics import confusion_matrix, roc_auc_score

        ev = frames.evaluate(rows, probabilities="p_*", **self.OPTIONS, **more)
        assert ev.rows.counted == 400
        wrong = known = 0
        for i, each in enumerate(ev.classes):
            truth, risk = rows.filter(pl.col(f"y_{i}") >= 0)[f"y_{i}", f"p_{i}"]
            tn, fp, fn, tp = confusion_matrix(truth, risk >= 0.5).ravel()
            assert (each.counts.tp, each.counts.fp, each.counts.fn, each.counts.tn) == (
                tp,
                fp,
                fn,
                tn,
            )
            assert each.metrics["roc_auc"].value == pytest.approx(roc_auc_score(truth, risk))
            wrong, known = wrong + fp + fn, known + len(truth)
        assert ev.metrics["hamming_loss"].value == pytest.approx(wrong / known)
        assert cf.Evaluation.from_json(ev.to_json()) == ev

    def test_in_lists_of_marks(self, file):
        path = file(jsonl(actual=[[1, -1], [0, 1]], predicted=[[1, 1], [0, 1]]), "rows.jsonl")
        ev = frames.evaluate(path, multilabel=True, null=["-1"])
        assert ev.classes[1].counts == cf.Counts(tp=1, fp=0, fn=0, tn=0)
