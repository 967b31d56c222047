"""Inputs at the edges, each of which could give a wrong number without a word."""

import os

import numpy as np
import polars as pl
import pytest

import confusion as cf
from confusion import frames, report
from tests.helpers import other_engines, refused


class TestIgnoredAnswers:
    ROWS = pl.DataFrame({"actual": [0, 1, 1, 255], "predicted": [255, 1, 255, 0], "id": [*"abcd"]})

    def test_arrays_leave_the_label_out_of_every_average(self):
        sides = {"actual": [0, 1, 1, 1, 2, 2], "predicted": [1, 1, 1, 0, 2, 2]}
        for labels in (None, [1, 2], [0, 1, 2]):
            matrix = cf.count(**sides, ignore=0, labels=labels)
            assert cf.macro(cf.jaccard)(matrix) == pytest.approx((2 / 3 + 1) / 2)

    @other_engines
    @pytest.mark.parametrize("invalid", [None, "wrong", "drop"])
    def test_it_is_a_miss_and_no_false_alarm(self, convert, invalid):
        ev = frames.evaluate(convert(self.ROWS), ignore=[255], invalid=invalid, id="id")
        assert ev.matrix.cells == {(0, None): 1, (1, 1): 1, (1, None): 1}
        assert cf.Evaluation.from_json(ev.to_json()) == ev
        assert "(no class)" in report.html(ev)

    def test_no_finding_calls_it_a_false_alarm(self):
        cells = [(1, 1, 40), (1, -1, 10), (0, 1, 10), (0, 0, 20), (0, -1, 20), (-1, 1, 4)]
        rows = pl.DataFrame(cells, ["actual", "predicted", "n"], orient="row")
        ev = frames.evaluate(rows, count="n", ignore=[-1], metrics=["gwet_ac1"])
        assert not any("false alarm" in each.text for each in ev.findings)
        chance = sum(share * (1 - share) for share in (0.5, 0.35, 0.15)) / 2
        assert ev.metrics["gwet_ac1"].value == pytest.approx((0.6 - chance) / (1 - chance))

    def test_its_column_of_probabilities_makes_it_no_class(self):
        values = [[0.6, 0.3, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]
        counted = cf.count_probabilities(
            actual=[1, 1, 2], probabilities=values, labels=range(3), ignore=0
        )
        rows = pl.DataFrame(values, [*"012"], orient="row").with_columns(actual=np.array([1, 1, 2]))
        for ev in (cf.evaluate(counted), frames.evaluate(rows, probabilities=[*"012"], ignore=[0])):
            assert ev.metrics["macro(recall)"].value == 0.75
            assert ev.metrics["macro(roc_auc)"].value == 1


def test_invalid_answers_cannot_pass_a_rule_on_selection():
    answers = ["yes"] * 200 + ["?"] * 300 + ["no"] * 500 + ["yes"] * 500 + ["no"] * 500
    actual = ["yes" if answer == "yes" else "no" for answer in answers]
    rows = pl.DataFrame({"actual": actual, "predicted": answers, "g": [*"a" * 1000, *"b" * 1000]})
    ev = frames.evaluate(rows, by="g", invalid="wrong", favourable="yes")
    outcome = cf.check(ev, [cf.Rule(metric="selection_rate", min_ratio=0.8)])
    assert outcome.verdict == "fail"
    assert outcome.evaluation.rules[0].checks[0].estimate.value == pytest.approx(0.4)


class TestLogits:
    def test_far_ones_keep_their_loss_and_their_order(self):
        assert (
            cf.log_loss(
                cf.count_probabilities(actual=[0], probabilities=[60], labels=[0, 1], logits=True)
            )
            == 60
        )
        rows = pl.DataFrame({"actual": [0, 0, 1, 1], "z_0": [0] * 4, "z_1": [50, 70, 90, 110]})
        for columns in ("z_1", "z_*"):
            metrics = frames.evaluate(rows, probabilities=columns, logits=True).metrics
            assert (metrics["log_loss"].value, metrics["roc_auc"].value) == (30, 1)

    def test_one_column_from_0_to_1_gets_a_warning(self):
        rows = pl.DataFrame({"actual": [0, 1], "p": [0.2, 0.9]})
        notes = frames.evaluate(rows, probabilities="p", logits=True).notes
        assert any(note.warning and "leave out --logits" in note.text for note in notes)


class TestDates:
    @staticmethod
    def days(*dates):
        return "actual,predicted,day\n" + "".join(f"1,1,{date}\n" for date in dates)

    @pytest.mark.parametrize(
        ("date", "cause"), [("26-03-14", "year first"), ("14-Mar-55", "century")]
    )
    def test_a_doubtful_year(self, file, date, cause):
        with refused(cause):
            frames.evaluate(file(self.days(date)), time="day")

    def test_one_file_does_not_settle_the_order_for_another(self, file):
        paths = [file(self.days("03/04/2026"), "us.csv"), file(self.days("14/03/2026"), "eu.csv")]
        with refused("us.csv.*day or the month first"):
            frames.evaluate(paths, time="day")


class TestMatrixWithMore:
    @pytest.mark.parametrize(
        "text",
        [
            "x,a,b,Total,Accuracy\na,6,1,7,0.86\nb,2,3,5,0.6\nTotal,8,4,12,\nAccuracy,0.75,0.75,,\n",
            "x,All,a,b\nAll,12,8,4\na,7,6,1\nb,5,2,3\n",
        ],
    )
    def test_totals_need_not_be_last(self, file, text):
        assert frames.count(file(text), matrix_rows="actual").to_table() == [[6, 1], [2, 3]]

    def test_an_area_with_no_totals_before_it(self, file):
        with refused("'Area' is on one side only"):
            frames.count(file("x,a,b,Area\na,6,1,900\nb,2,3,400\n"), matrix_rows="actual")


class TestExplore:
    @pytest.mark.parametrize("name", ["clinic", "clinic_id"])
    @pytest.mark.parametrize("spelled", [str, "c{}".format])
    def test_the_worst_of_forty_clinics_are_small_ones(self, name, spelled):
        clinics = np.repeat(np.arange(40), [150 if i in (13, 27) else 400 for i in range(40)])
        wrong = np.random.default_rng(0).random(len(clinics)) < np.where(
            np.isin(clinics, [13, 27]), 0.4, 0.1
        )
        rows = pl.DataFrame(
            {
                "actual": "a",
                "predicted": np.where(wrong, "b", "a"),
                name: list(map(spelled, clinics)),
            }
        )
        found = frames.evaluate(rows, explore=name).slices
        assert {each.where[0].values for each in found[:2]} == {(spelled(13),), (spelled(27),)}

    def test_two_versions_are_not_one_number(self):
        cells = [("a", "1.1", 200), ("a", "1.10", 150), ("b", "1.10", 50), ("a", "1.2", 200)]
        rows = pl.DataFrame(cells, ["predicted", "v", "n"], orient="row").with_columns(
            actual=pl.lit("a")
        )
        [found] = frames.evaluate(rows, count="n", explore="v").slices
        assert (found.where[0].values, found.estimate.value) == (("1.10",), 0.25)

    @pytest.mark.parametrize("form", ["{}%", "${}"])
    def test_numbers_with_a_unit_are_numbers(self, form):
        generator = np.random.default_rng(0)
        numbers = generator.integers(100, size=3000)
        wrong = generator.random(3000) < np.where(numbers >= 80, 0.4, 0.1)
        rows = pl.DataFrame(
            {
                "actual": "a",
                "predicted": np.where(wrong, "b", "a"),
                "x": list(map(form.format, numbers)),
            }
        )
        assert frames.evaluate(rows, explore="x").slices[0].where[0].low == pytest.approx(80, abs=3)


class TestRowsWithoutTruth:
    """Every flagged row is reviewed, and one in a hundred of the others."""

    @staticmethod
    def reviewed(unreviewed_flagged=0):
        cells = [
            (1, 1, 1660),
            (0, 1, 400),
            (1, 0, 3),
            (0, 0, 997),
            (None, 0, 99_000),
            (None, 1, unreviewed_flagged),
        ]
        rows = pl.DataFrame(cells, ["actual", "flag", "n"], orient="row")
        return rows.with_columns(risk=0.1 + 0.8 * pl.col("flag"))

    @pytest.mark.parametrize(
        "model", [{"predicted": "flag"}, {"score": "risk"}, {"probabilities": "risk"}]
    )
    def test_the_first_finding_has_the_corrected_figure(self, model):
        ev = frames.evaluate(self.reviewed(), actual="actual", count="n", missing="drop", **model)
        assert ev.findings[0].kind == "uneven_truth"
        assert f"is {1660 / 1960:.1%} and not {1660 / 1663:.1%}" in ev.findings[0].text
        rules = [cf.Rule(metric=name, at_least=0.7) for name in ("recall", "precision")]
        again = cf.check(cf.Evaluation.from_json(ev.to_json()), rules).evaluation
        assert [rule.status for rule in again.rules] == ["undetermined", "pass"]

    def test_not_where_every_prediction_lacks_as_much(self):
        ev = frames.evaluate(self.reviewed(2060 * 99), predicted="flag", count="n", missing="drop")
        assert "uneven_truth" not in [each.kind for each in ev.findings]

    @pytest.mark.parametrize("invalid", ["wrong", "drop"])
    def test_not_where_invalid_answers_lack_as_much(self, invalid):
        cells = [("yes", "yes", 300), ("no", "no", 400), ("no", "?", 300)]
        cells += [(None, answer, n) for _, answer, n in cells]
        rows = pl.DataFrame(cells, ["actual", "predicted", "n"], orient="row")
        ev = frames.evaluate(rows, count="n", missing="drop", invalid=invalid)
        assert "uneven_truth" not in [each.kind for each in ev.findings]
        assert cf.Evaluation.from_json(ev.to_json()) == ev

    def test_selection_rates_that_lack_the_rejected(self):
        cells = [(1, 1, "a", 500), (0, 0, "a", 500), (1, 1, "b", 200), (0, 0, "b", 200)]
        rows = pl.DataFrame(
            [*cells, (None, 0, "b", 600)], ["actual", "predicted", "g", "n"], orient="row"
        )
        ev = frames.evaluate(rows, count="n", missing="drop", by="g", favourable=1)
        assert "differs by up to 30.0 points" in ev.findings[0].text
        assert (
            cf.check(ev, [cf.Rule(metric="selection_rate", min_ratio=0.8)]).verdict
            == "undetermined"
        )

    def test_not_where_weights_make_up_for_it(self):
        is_sampled = pl.col("actual").is_not_null() & (pl.col("flag") == 0)
        rows = self.reviewed().with_columns(w=pl.when(is_sampled).then(100).otherwise(1))
        ev = frames.evaluate(rows, predicted="flag", count="n", weight="w", missing="drop")
        assert "uneven_truth" not in [each.kind for each in ev.findings]

    def test_with_no_truth_at_all_for_one_prediction(self):
        rows = self.reviewed().filter(pl.col("actual").is_null() | (pl.col("flag") == 1))
        ev = frames.evaluate(rows, predicted="flag", count="n", missing="drop")
        assert "cannot be known" in ev.findings[0].text


@pytest.mark.parametrize("rescale", [lambda p: 0.5 + (p - 0.5) / 1000, lambda p: p**9])
def test_a_clustered_auc_interval_goes_by_the_order_alone(rescale):
    generator = np.random.default_rng(0)
    ids = np.repeat(np.arange(60), 10)
    actual = (generator.random(60)[ids] + generator.random(600) > 1).astype(int)
    risk = 1 / (
        1 + np.exp(-(actual + generator.normal(size=60)[ids] + generator.normal(size=600) / 2))
    )

    def ends(values):
        rows = pl.DataFrame({"actual": actual, "p": values, "id": ids})
        ev = frames.evaluate(rows, probabilities="p", cluster="id")
        estimates = (ev.metrics["roc_auc"], ev.classes[1].metrics["roc_auc"])
        return [end for each in estimates for end in (each.low, each.high)]

    assert ends(rescale(risk)) == pytest.approx(ends(risk), abs=1e-5)


def test_reading_a_file_leaves_the_environment_as_it_was(tmp_path):
    pl.DataFrame({"actual": [0, 1], "predicted": [0, 1]}).write_parquet(tmp_path / "rows.parquet")
    frames.count(tmp_path / "rows.parquet")
    assert not [name for name in os.environ if name.startswith(("POLARS_IG", "POLARS_IM"))]


def test_polars_gives_every_row_once_and_in_order_in_batches():
    """Polars calls `collect_batches` unstable, and line numbers rest on this."""
    rows = pl.LazyFrame({"i": range(10_000)}).filter(pl.col("i") % 3 > 0)
    batches = list(rows.collect_batches(chunk_size=500))
    assert len(batches) > 1
    assert pl.concat(batches).equals(rows.collect())


def test_the_values_offered_for_an_unknown_where_come_in_one_order():
    rows = pl.DataFrame({"actual": [0, 1] * 3, "predicted": [1, 0] * 3, "site": [*"fbdaec"]})
    with refused("Choose from 'a', 'b', 'c', 'd', 'e' and 'f'"):
        frames.evaluate(rows, where="site=nowhere")
