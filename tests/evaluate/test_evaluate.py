import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import confusion as cf
from confusion import frames
from tests.helpers import binary, by_site, count, kinds, published, refused, table

ALWAYS = {"accuracy", "error_rate", "balanced_accuracy", "mcc", "kappa"}
ALWAYS |= {"macro(precision)", "macro(recall)", "macro(f1)"}
OF_CLASS = {
    "precision",
    "recall",
    "specificity",
    "f1",
    "false_positive_rate",
    "false_negative_rate",
}


def test_the_promised_metrics_are_there():
    ev = cf.evaluate(by_site(a=binary(5, 2, 3, 9), b=binary(9, 1, 1, 9)), favourable=1, min_count=0)
    assert ev.metrics.keys() >= ALWAYS | OF_CLASS
    assert ev.classes[0].metrics.keys() == OF_CLASS
    assert ev.groups[0].metrics.keys() == ALWAYS | OF_CLASS | {"selection_rate", "impact_ratio"}
    assert ev.groups[0].metrics["impact_ratio"].value == pytest.approx((7 / 19) / (10 / 20))


@pytest.mark.parametrize(
    ("labels", "positive"),
    [
        ([0, 1], 1),
        ([True, False], True),
        (["Yes", "No"], "Yes"),
        (["no"], "yes"),
        ([1, 2], None),
        (["a", "b"], None),
    ],
)
def test_only_the_usual_pairs_have_a_default_positive_class_and_it_is_said(labels, positive):
    ev = cf.evaluate(count(labels, labels))
    assert ev.positive == positive
    assert any("positive class" in note.text for note in ev.notes) == (positive is not None)


def test_an_undefined_average_names_its_classes_and_gives_the_rest():
    metrics = cf.evaluate(count("aabc", "aabb")).metrics
    assert "'c'" in metrics["macro(precision)"].reason
    assert metrics["macro(precision, undefined='skip')"].value == 0.75


def test_mistaken_options():
    m = count("ab", "ab")
    with refused("Did you mean 'positive'"):
        cf.evaluate(m, postive="a")
    with refused("no class 'c'"):
        cf.evaluate(m, positive="c")
    with refused("both --cost-fp and --cost-fn"):
        cf.evaluate(m, cost_fp=1)
    with refused("needs scores"):
        cf.evaluate(m, metrics=["roc_auc"])
    with refused("frames.evaluate"):
        cf.evaluate("rows.csv")


class TestFindings:
    def test_five_cats_among_dogs(self):
        ev = cf.evaluate(count(["cat"] * 5 + ["dog"] * 95, ["dog"] * 100))
        assert kinds(ev) == ["no_better_than_majority", "never_predicted"]
        assert "“dog”" in ev.findings[0].headline
        assert "“cat”" in ev.findings[1].headline

    def test_a_lead_that_chance_explains_is_not_called_better(self):
        assert "not shown to beat" in cf.evaluate(binary(2, 1, 3, 94)).findings[0].text

    def test_a_good_model_has_none(self):
        assert kinds(cf.evaluate(table([[990, 6, 4], [7, 985, 8], [3, 5, 992]]))) == []

    def test_one_class_or_none(self):
        assert kinds(cf.evaluate(count("aaa", "aaa"))) == ["one_class"]
        assert kinds(cf.evaluate(count("", ""))) == ["no_rows"]

    def test_one_miss_of_one_is_not_the_worst_class_beside_many_of_many(self):
        ev = cf.evaluate(table([[500, 500, 0], [0, 1000, 5], [1, 0, 1]], ["many", "fine", "two"]))
        assert "50.0% of “many”" in ev.findings[0].text

    def test_four_job_lengths(self, data):
        ev = frames.evaluate(data / "yardstick_hpc_cv.csv", by="Resample")
        assert kinds(ev) == ["worst_class", "dominant_confusion", "uneven_classes"]
        assert "333 of 412 rows" in ev.findings[0].text
        assert "most often says “F” (219 rows)" in ev.findings[0].text
        assert "371 rows, or 37%" in ev.findings[1].text

    def test_slight_gaps_rank_under_the_errors_of_all_rows(self, data):
        ev = frames.evaluate(data / "compas.csv", by=["sex", "race", "age_cat"], favourable=0)
        assert kinds(ev)[:5] == ["impact_ratio", *["group_gap"] * 2, "worst_class", "false_alarms"]
        assert [i for i, each in enumerate(ev.findings) if "Sex" in each.text] >= [5]

    def test_the_false_positive_gap_by_race(self, data):
        ev = frames.evaluate(data / "compas.csv", by=["race", "sex"])
        misses, alarms = ev.findings[:2]
        assert misses.text.startswith(
            "Race “Other” has a higher rate of misses: 67.67% (90 of 133)"
        )
        assert alarms.headline == "Race “African-American” has a higher rate of false alarms:"
        assert "44.85% (805 of 1,795) against 23.45% (349 of 1,488)" in alarms.text
        assert f"{805 / 1795 / (36 / 244):.2f} times the 14.75%" in alarms.text, "as in the table"
        assert not any("Sex" in finding.text for finding in ev.findings)
        assert "small_groups" in kinds(ev)

    def test_a_large_gap_on_few_rows_is_none(self):
        ev = cf.evaluate(by_site(a=binary(28, 3, 4, 30), b=binary(22, 3, 10, 30)))
        assert "group_gap" not in kinds(ev)

    def test_exactly_four_fifths_is_not_under(self):
        def found(selected):
            groups = by_site(
                a=binary(5000, 0, 0, 5000), b=binary(selected, 0, 0, 10_000 - selected)
            )
            return kinds(cf.evaluate(groups, favourable=1))

        assert "impact_ratio" not in found(4000)
        assert "impact_ratio" in found(3999)


class TestComparison:
    def test_a_class_that_got_worse_is_named_though_the_total_got_better(self):
        paired = cf.count_paired(
            actual=["cat"] * 40 + ["dog"] * 400,
            predicted=["cat"] * 20 + ["dog"] * 420,
            baseline=["cat"] * 140 + ["dog"] * 300,
        )
        ev = cf.evaluate(paired)
        assert ev.comparison.winner == "predicted"
        [regression] = ev.comparison.regressions
        assert (regression.label, regression.only_baseline_right) == ("cat", 20)
        assert regression.p_value == pytest.approx(2 * 0.5**20)  # the larger of two, under Holm
        assert kinds(ev).index("regression") < kinds(ev).index("better_than_baseline")

    def test_a_group_that_got_worse(self):
        rows = {"actual": [0, 1] * 100, "old": [0, 1] * 100, "site": ["a"] * 100 + ["b"] * 100}
        frame = pl.DataFrame({**rows, "predicted": [0, 1] * 80 + [1, 0] * 20})
        found = frames.evaluate(frame, baseline="old", by="site").comparison.regressions
        assert {each.key for each in found if each.by} == {("b",)}

    def test_no_clear_difference_between_the_network_and_students(self, data):
        ev = frames.evaluate(
            data / "ecg_multilabel.csv", actual="actual_ST", predicted="dnn_ST", baseline="stud_ST"
        )
        assert ev.comparison.chi_squared_p_value == published("0.058")
        assert ev.comparison.winner is None
        assert "no_clear_difference" in kinds(ev)


class TestScores:
    def test_tied_deciles_against_scikit_learn(self, data):
        rows = pl.read_csv(data / "compas.csv")
        ev = frames.evaluate(
            data / "compas.csv", score="decile_score", threshold=5, by="sex", cost_fp=2, cost_fn=3
        )
        y, score = rows["actual"].to_numpy(), rows["decile_score"].to_numpy()
        assert ev.matrix == frames.count(data / "compas.csv")
        assert ev.scores.roc_auc.value == pytest.approx(roc_auc_score(y, score))
        assert ev.scores.average_precision.value == pytest.approx(average_precision_score(y, score))
        costs = {
            t: 2 * np.sum((score >= t) & (y == 0)) + 3 * np.sum((score < t) & (y == 1))
            for t in range(1, 12)
        }
        assert ev.scores.cheapest_threshold == min(costs, key=costs.get)
        women = (rows["sex"] == "Female").to_numpy()
        assert ev.groups[0].metrics["roc_auc"].value == pytest.approx(
            roc_auc_score(y[women], score[women])
        )

    @pytest.mark.parametrize(
        ("keep", "best"),
        [
            ({"recall": 1}, 0.3),
            ({"npv": 1}, 0.3),
            ({"precision": 1}, 0.7),
            ({"precision": 0.5}, 0.3),
        ],
    )
    def test_a_kept_limit_gives_up_least_on_the_other_side(self, keep, best):
        scores = cf.count_scores(actual=[0, 1, 0, 1, 1], score=[0.1, 0.3, 0.4, 0.7, 0.9])
        assert cf.evaluate(scores, keep=keep).scores.choices[-1].threshold == best
