import json

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy.stats import fisher_exact

import confusion as cf
from benchmarks import searches
from confusion import frames, report
from confusion._stats.search import fisher
from tests.helpers import kinds, refused, stored_without_route


def rows(seed=0, size=3000):
    generator = np.random.default_rng(seed)
    age, site = generator.integers(18, 90, size), generator.choice(["north", "south", "<i>"], size)
    dose = np.where(generator.random(size) < 0.1, np.nan, generator.lognormal(size=size).round(3))
    actual = generator.integers(2, size=size)
    chance = np.where(
        actual == 1, 0.05 + 0.5 * np.isnan(dose), 0.05 + 0.5 * (age >= 61) * (site == "<i>")
    )
    columns = {
        "id": [f"r{i}" for i in range(size)],
        "age": age,
        "site": site,
        "dose": dose,
        "actual": actual,
    }
    return pl.DataFrame(columns, nan_to_null=True).with_columns(
        predicted=actual ^ (generator.random(size) < chance)
    )


def meets(where):
    def one(each):
        column = pl.col(each.column)
        if each.values:
            return column.is_null() if each.values == (None,) else column.is_in(each.values)
        ends = (
            -np.inf if each.low is None else each.low,
            np.inf if each.high is None else each.high,
        )
        return column.is_between(*ends, closed="left")

    return pl.all_horizontal(map(one, where)).fill_null(False)


@pytest.mark.parametrize(
    "table", [[[8, 2], [1, 5]], [[3, 7], [30, 270]], [[5, 0], [0, 5]], [[900, 9100], [8000, 92000]]]
)
def test_fishers_test_against_scipy(table):
    (a, b), (c, d) = table
    assert fisher(a, a + b, c, c + d) == pytest.approx(fisher_exact(table, "greater").pvalue)


def test_slices_are_found_once_and_their_counts_are_those_of_their_rows():
    frame = rows()
    ev = frames.evaluate(frame, explore="*", id="id")
    named = {each.metric: [c.column for c in each.where] for each in ev.slices}
    assert named == {"false_negative_rate": ["dose"], "false_positive_rate": ["age", "site"]}
    assert len(ev.slices) == 2
    for each in ev.slices:
        own = frame.filter(pl.col("actual") == (each.metric == "false_negative_rate"))
        wrong = pl.col("actual") != pl.col("predicted")
        inside, outside = own.filter(meets(each.where)), own.filter(~meets(each.where))
        assert (each.rows, each.support.part) == (len(inside), len(inside.filter(wrong)))
        assert each.rest.value == pytest.approx(outside.select(wrong.mean()).item())
        assert len(set(each.ids) & set(inside.filter(wrong)["id"])) == 5
    assert "weak_slice" in kinds(ev)
    stored = ev.to_json()
    assert json.loads(stored)["slices"][0]["where"] == [{"column": "dose", "values": [None]}]
    assert cf.Evaluation.from_json(stored) == ev
    assert "site is “&lt;i&gt;”" in report.html(cf.Evaluation.from_json(stored))


def test_the_known_slices_of_compas(data):
    ev = frames.evaluate(data / "compas_features.csv", explore="*")
    misses, alarms = ({c.column: c for c in each.where} for each in ev.slices[:2])
    assert 22 <= misses["age"].low <= 30
    assert misses["priors"].high <= 6
    assert 2 <= alarms["priors"].low <= 6


def test_engines_files_and_their_splitting_give_the_same(tmp_path, monkeypatch):
    frame, options = rows(1), {"explore": ["age", "site", "dose"], "id": "id"}
    expected = frames.evaluate(frame, **options)
    monkeypatch.setattr("confusion.frames._sources.table.VALUES_AT_ONCE", 2000)
    for other in (
        frame.to_pandas(),
        frame.to_arrow(),
        duckdb.from_arrow(frame.to_arrow()),
        frame.reverse(),
    ):
        assert stored_without_route(frames.evaluate(other, **options)) == expected.to_json()
    frame[:700].write_csv(tmp_path / "a.csv")
    frame[700:].select(frame.columns[::-1]).write_ndjson(tmp_path / "b.jsonl")
    ev = frames.evaluate(tmp_path / "*", **options)
    assert ev.slices == expected.slices
    assert [each.ids for each in ev.examples] == [each.ids for each in expected.examples]


def test_ids_free_text_and_what_is_judged_are_left_out():
    frame = (
        rows(2)
        .with_row_index("number")
        .with_columns(
            note=pl.format("seen {}", "number"),
            tags=pl.concat_list("age"),
            score=pl.col("predicted") / 2 + 0.25,
        )
    )
    ev = frames.evaluate(frame.drop("predicted"), score="score", explore="*")
    said = " ".join(note.text for note in ev.notes)
    assert "another role: 'actual' and 'score'" in said
    assert "'id', 'note', 'number' and 'tags'" in said
    assert len(ev.slices) == 2
    assert "r1" not in ev.to_json()


@pytest.mark.parametrize("design", [{}, {"cluster_size": 10}, {"weighted": True}], ids=str)
def test_noise_names_no_slice(design):
    generator = np.random.default_rng(0)
    assert sum(bool(searches.weak_slice(generator, 0, **design)) for _ in range(15)) <= 1


def test_other_kinds_of_prediction_are_searched_as_they_are_counted():
    frame = rows(3).with_columns(p=pl.col("predicted") * 0.6 + 0.2)
    expected = frames.evaluate(frame, explore="dose", id="id")
    ev = frames.evaluate(frame, probabilities="p", explore="dose", id="id")
    assert ev.slices == expected.slices
    assert [e.ids for e in ev.examples] == [e.ids for e in expected.examples]
    lists = frame.with_columns(
        pl.concat_list(pl.format("c{}", side)).alias(side) for side in ("actual", "predicted")
    )
    ev = frames.evaluate(lists, multilabel=True, explore="dose", id="id")
    assert (ev.slices[0].metric, ev.slices[0].where) == ("error_rate", expected.slices[0].where)
    assert [each.ids for each in ev.examples] == [each.ids for each in expected.examples]
    assert "Weak slices" in report.html(ev)


def test_examples_are_of_their_confusion_and_add_over_days():
    frame = rows(4)
    whole = frames.evaluate(frame, id="id")
    for each in whole.examples:
        own = frame.filter(actual=each.actual, predicted=each.predicted)
        assert len(set(each.ids) & set(own["id"])) == 5
    month = cf.combine(frames.evaluate(day, id="id") for day in (frame[:900], frame[900:]))
    assert set(month.examples) == set(whole.examples)
    assert whole.examples[0].ids[0] in report.html(month)


def test_too_many_columns_are_refused():
    with refused("up to 100 columns"):
        frames.evaluate(
            rows().with_columns(pl.lit(1).alias(f"c{i}") for i in range(101)), explore="c*"
        )


@pytest.mark.parametrize(
    "convert", [pl.DataFrame.lazy, pl.DataFrame.to_pandas], ids=["polars", "pandas"]
)
def test_bins_hold_their_lower_edge(convert):
    frame = rows(5)
    ev = frames.evaluate(convert(frame), bins={"age": [25, 65], "dose": [0.5]})
    sizes = {each.key[0]: each.matrix.total for each in ev.groups if len(each.by) == 1}
    age, dose = frame["age"], frame["dose"]
    assert list(sizes.items()) == [
        ("under 25", (age < 25).sum()),
        ("25 to under 65", age.is_between(25, 64).sum()),
        ("65 or more", (age >= 65).sum()),
        ("under 0.5", (dose < 0.5).sum()),
        ("0.5 or more", (dose >= 0.5).sum()),
        (None, dose.null_count()),
    ]
    assert cf.Evaluation.from_json(ev.to_json()) == ev


def test_bins_from_the_shell_and_their_suggestion(cli, tmp_path):
    rows().write_csv(tmp_path / "a.csv")
    assert "--bins age=" in cli("report", "a.csv", "--by", "age").stdout
    assert "25 to under 45" in cli("report", "a.csv", "--bins", "age=25,45").stdout
    for text, cause in (("age=45,25", "rising"), ("age", "rising"), ("site=1", "line 2")):
        assert cause in cli("report", "a.csv", "--bins", text, status=2).output


@pytest.mark.parametrize(
    "convert", [pl.DataFrame.lazy, pl.DataFrame.to_pandas], ids=["polars", "pandas"]
)
def test_where(convert):
    frame = rows(6)
    ev = frames.evaluate(
        convert(frame), where=["site=North", "site=south", "age!=30", "dose!="], by="site"
    )
    kept = frame.filter(pl.col("site") != "<i>", pl.col("age") != 30, pl.col("dose").is_not_null())
    assert ev.groups == frames.evaluate(kept, by="site").groups
    assert (ev.rows.read, len(ev.rows.excluded)) == (3000, 3)
    assert cf.check(ev, [cf.Rule(max_excluded=0)])
    with refused("Did you mean 'north'"):
        frames.evaluate(convert(frame), where={"site": "nrth"})
    with refused("site=north"):
        frames.evaluate(convert(frame), where="age")


def test_where_takes_a_fraction_however_it_is_written(file):
    with_commas = file("actual;predicted;dose\n1;1;2,5\n0;1;2,5\n0;0;3\n")
    assert frames.evaluate(with_commas, where="dose=2.5").rows.counted == 2
    two_decimals = file("actual,predicted,dose\n1,1,2.50\n0,1,2.50\n0,0,3.00\n")
    assert frames.evaluate(two_decimals, where="dose=2.5").rows.counted == 2


def test_untidy_columns_are_searched_as_their_clean_twins_or_get_a_warning(file):
    frame = rows(7).with_columns(age=pl.col("age") / 8 + 1)
    expected = frames.evaluate(frame, explore=["age", "site"]).slices
    untidy = frame.with_columns(
        site=pl.when(pl.int_range(3000) % 3 == 0)
        .then(pl.col("site").str.to_uppercase())
        .otherwise("site")
    )
    path = file(untidy.write_csv(separator=";", decimal_comma=True, float_precision=3))
    assert frames.evaluate(path, explore=["age", "site"], spellings="merge").slices == expected
    odd = frame.with_columns(frame["age"].cast(str).scatter(0, "?"))
    assert any("holds '?'" in note.text for note in frames.evaluate(odd, explore="age").notes)


def test_infinity_is_a_number_and_times_are_left_out():
    frame = rows(8).with_columns(pl.col("dose").fill_null(np.inf), wait=pl.duration(days="age"))
    ev = frames.evaluate(frame.to_pandas(), explore=["dose", "wait"])
    assert ev.slices[0].where[0].low > 2
    assert any("--time" in note.text and "'wait'" in note.text for note in ev.notes)


def test_rows_that_change_between_passes_are_refused():
    frame = (
        rows(9)
        .lazy()
        .with_columns(pl.col("predicted").map_batches(lambda s: s.shuffle(next(seeds)), pl.Int64))
    )
    seeds = iter(range(99))
    with refused("other rows when it was read again"):
        frames.evaluate(frame, explore="age")


def test_where_keeps_the_classes_that_it_takes_away_valid_and_reads_dates(file):
    path = file(
        "actual,predicted,day\na,c,2026-03-01T00:00:00.000\nb,b,2026-03-01\nc,c,2026-03-02\n"
    )
    ev = frames.evaluate(path, where="day=2026-03-01", invalid="drop")
    assert (ev.rows.counted, ev.invalid.rows) == (2, 0)


def test_added_results_claim_no_search():
    page = report.html(cf.combine(frames.evaluate(rows(day), explore="age") for day in (1, 2)))
    assert "No slice is worse" not in page
    assert "Weak slices are found in the rows" in page
