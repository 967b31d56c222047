"""Labels, numbers and row accounting, and the usual mistakes."""

import numpy as np
import polars as pl
import pytest

import confusion as cf
from confusion import frames
from confusion.frames._grouping import in_batches, limits
from confusion.frames._sources import text as _text
from tests.helpers import refused


@pytest.fixture
def read(file):
    """Rows are separated by spaces here, and an underscore is a space."""

    def evaluate(rows, header="actual,predicted", **options):
        return frames.evaluate(
            file("\n".join([header, *rows.split(), ""]).replace("_", " ")), **options
        )

    return evaluate


def notes(ev):
    return " ".join(note.text for note in ev.notes)


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ("01,1 1,01", ("01", "1")),
        ("1.10,1.1 1.1,1.10", ("1.1", "1.10")),
        ("1,1.0 2,2.000e+00 10,1e+1", ("1", "2", "10")),
        ("1.0,1.0 2.0,1.5 1.5,2.0", ("1.0", "1.5", "2.0")),
        ("_a,a_ b,b", ("a", "b")),
    ],
)
def test_which_spellings_are_one_label(read, rows, labels):
    assert read(rows).labels == labels


@pytest.mark.parametrize("rows", ["Cat,cat Dog,dog", "True,1 False,0", "1,TRUE 0,FALSE"])
def test_columns_that_each_keep_one_spelling_match_and_say_so(read, rows):
    ev = read(rows)
    assert ev.metrics["accuracy"].value == 1
    assert "Matched spellings" in notes(ev)


def test_near_twins_in_one_column_are_the_users_choice(read):
    rows, header = "1,1,Male 1,1,male 0,0,Male", "actual,predicted,sex"
    with refused("'Male' and 'male'.*--spellings merge.*--spellings keep"):
        read(rows, header, by="sex")
    assert [g.key for g in read(rows, header, by="sex", spellings="merge").groups] == [("Male",)]
    assert len(read(rows, header, by="sex", spellings="keep").groups) == 2


@pytest.mark.parametrize("twin", ["dog.", "\uff44\uff4f\uff47", "dog\0", "do\u200bg"])
def test_other_near_twins(read, twin):
    with refused("differ only in spelling"):
        read(f"dog,dog {twin},dog")


def test_a_count_warns_since_it_has_no_notes(file):
    with pytest.warns(UserWarning, match="Matched spellings"):
        frames.count(file("actual,predicted\nCat,cat\n"))


@pytest.mark.parametrize("word", ["NA", "NaN", "null", "n/a", "#N/A", "None", ""])
def test_missing_among_numbers(read, word):
    with refused("line 3: the prediction is missing.*--missing drop"):
        read(f"1,1 0,{word} 0,0")
    ev = read(f"1,1 0,{word} {word},1 0,0", missing="drop")
    assert (ev.rows.read, ev.rows.counted, [each.rows for each in ev.rows.excluded]) == (
        4,
        2,
        [1, 1],
    )
    assert "leave out 2 of 4 rows" in " ".join(finding.text for finding in ev.findings)


def test_among_words_na_is_a_class_with_a_warning(read):
    ev = read("EU,EU NA,NA")
    assert (ev.labels, "--null NA" in notes(ev)) == (("EU", "NA"), True)
    assert read("EU,EU NA,NA", null="NA", missing="drop").labels == ("EU",)


def test_a_null_number_is_missing_in_any_spelling_or_type(read):
    assert read("1,1.0 0,0.0 1,-1.0", null=-1, missing="drop").labels == ("0", "1")
    frame = pl.DataFrame(
        {"actual": [0, 1, 1, 1], "s": [0.1, 0.9, -1.0, 0.8], "w": [1.0, 1.0, 1.0, np.nan]}
    )
    assert (
        frames.evaluate(frame, score="s", weight="w", null="-1", missing="drop").rows.counted == 2
    )


def test_a_row_of_totals_is_not_a_class(read):
    with refused("line 4: this is the total"):
        read("a,a,7 b,a,3 Total,Total,10", "actual,predicted,n", count="n")


def test_quoted_thousands_are_not_decimals(read):
    with refused("thousands"):
        read('1,1,"1,200" 0,0,"2,500"', "actual,predicted,w", weight="w")


def test_a_missing_group_value_is_a_group(read):
    ev = read("1,1,10 0,0, 0,0,NA 1,1,9", "actual,predicted,age", by="age")
    assert [(g.key, g.matrix.total) for g in ev.groups] == [(("9",), 1), (("10",), 1), ((None,), 2)]


def test_declared_labels_give_order_and_spelling(read):
    assert read("low,HIGH high,HIGH", labels=["Low", "Mid", "High"]).matrix.to_table() == [
        [0, 0, 1],
        [0] * 3,
        [0, 0, 1],
    ]
    with refused("'c'"):
        read("a,a a,c", labels=["a", "b"])


class TestNumbers:
    def test_a_count_stands_for_rows_and_a_weight_does_not(self, read):
        counted = read("1,1,30 0,1,10 0,0,0", "actual,predicted,n", count="n")
        assert counted.overall == read("1,1 " * 30 + "0,1 " * 10).overall
        weighted = read("1,1,30 0,1,10 0,0,0", "actual,predicted,n", weight="n")
        assert (weighted.rows.counted, weighted.rows.excluded[0].reason) == (
            2,
            "the weight is zero",
        )
        assert weighted.metrics["accuracy"].low < 0.3 < counted.metrics["accuracy"].low

    def test_both_together(self, read):
        both = read("1,1,2,0.5 0,1,1,3", "actual,predicted,n,w", count="n", weight="w")
        assert (
            both.overall == read("1,1,0.5 1,1,0.5 0,1,3", "actual,predicted,w", weight="w").overall
        )

    def test_counts_do_not_wrap(self, read):
        frame = pl.DataFrame(
            {
                "actual": [1] * 3,
                "predicted": [1] * 3,
                "n": pl.Series([2**32 - 1] * 3, dtype=pl.UInt32),
            }
        )
        assert frames.count(frame, count="n").total == 3 * (2**32 - 1)
        assert read(f"1,1,{2**53 + 1}", "actual,predicted,n", count="n").rows.counted == 2**53 + 1

    def test_decimal_commas(self, read):
        ev = read("1;0,75;1,5 0;0,25;2 1;0,4;1,250", "actual;p;w", score="p", weight="w")
        assert ev.matrix.to_table() == [[2, 0], [1.25, 1.5]]

    @pytest.mark.parametrize(
        ("role", "values", "cause"),
        [
            ("weight", "1 -1", "line 3.*'-1'"),
            ("weight", "1 heavy", "line 3.*'heavy'"),
            ("weight", "1 1.160,66", "line 3.*thousands separators"),
            ("weight", "1 NA", "line 3: the weight is missing"),
            ("weight", "1,234 999", "line 2.*thousands"),
            ("weight", "1.234 999", "line 2.*thousands"),
            ("weight", "1.5 2,5", "one decimal mark"),
            ("count", "1 1.5", "line 3.*whole number"),
            ("count", "1.000 2", "line 2.*thousands"),
            ("score", "0.5 NaN", "line 3.*finite"),
            ("score", "0.5 -inf", "line 3.*finite"),
            ("score", "0.5 7", "--threshold"),
        ],
    )
    def test_refusals(self, read, role, values, cause):
        with refused(cause):
            read(
                " ".join(f"1;1;{value}" for value in values.split()),
                "actual;predicted;x",
                **{role: "x"},
            )

    def test_a_nan_score_is_an_error_even_when_dropping(self):
        with refused("finite"):
            frames.evaluate(
                pl.DataFrame({"actual": [0, 1], "s": [0.1, np.nan]}), score="s", missing="drop"
            )

    def test_weights_add_to_the_same_bytes_in_any_order(self):
        generator = np.random.default_rng(0)
        frame = pl.DataFrame(
            {
                "actual": generator.integers(2, size=300_000),
                "predicted": 1,
                "w": generator.lognormal(0, 5, 300_000),
            }
        )
        assert frames.count(frame, weight="w") == frames.count(frame.reverse().lazy(), weight="w")

    def test_many_scores_in_many_blocks_and_files_land_on_one_grid(self, tmp_path, monkeypatch):
        monkeypatch.setattr(_text, "BLOCK", 200_000)
        generator = np.random.default_rng(0)
        frame = pl.DataFrame(
            {
                "actual": pl.Series(["no", "yes"]).gather(generator.integers(2, size=50_000)),
                "s": generator.random(50_000),
            }
        )
        frame[:900].write_csv(tmp_path / "a.csv")
        frame[900:].write_csv(tmp_path / "b.csv")
        ev = frames.evaluate(tmp_path / "*.csv", score="s", threshold=0.3)
        assert ev.overall.scores == cf.count_scores(
            actual=frame["actual"], score=frame["s"], threshold=0.3
        )


class TestMistakes:
    MANY = " ".join(f"{i % 2},{i % 2},{i},0.{i}5,{'xy'[i % 2]}" for i in range(60))

    @pytest.mark.parametrize(
        ("options", "cause"),
        [
            ({"predicted": "p"}, "probabilities.*--score"),
            ({"predicted": "id"}, "looks like an id.*--predicted"),
            ({"by": "id"}, "looks like an id.*--by"),
            ({"predicted": "word"}, "no label in common"),
            ({"actual": "actual", "predicted": "Actual"}, "same column"),
            ({"by": ["word", "word"]}, "same column"),
            ({"by": "wrod"}, "no column 'wrod'.*Did you mean 'word'"),
            ({"predicted": "predicted", "score": "p", "threshold": 0.5}, "Give one of them"),
        ],
    )
    def test_each_has_its_own_message(self, read, options, cause):
        with refused(cause):
            read(self.MANY, "actual,predicted,id,p,word", **options)

    def test_columns_are_found_unaided_only_when_one_pair_is_there(self, file):
        assert frames.evaluate(file("id,y_pred,y_true\n1,0,1\n")).matrix.cells == {("1", "0"): 1}
        with refused("Cannot tell.*--actual and --predicted"):
            frames.count(file("y_true,y_pred,actual,predicted\n1,1,1,1\n"))

    def test_past_a_limit_the_read_stops_early(self, file, monkeypatch):
        monkeypatch.setattr(_text, "BLOCK", 400)
        for module in (limits, in_batches):
            monkeypatch.setattr(module, "MOST_CLASSES", 50)
        rows = "".join(f"{i},1\n" for i in range(1000))
        with refused("over 50 distinct values"):  # and not the damage in the last line
            frames.count(file(f"actual,predicted\n{rows}1,1,1\n"))
