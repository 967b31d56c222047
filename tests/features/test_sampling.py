"""Truth for a sample. Expected values are published, or derived beside the test."""

import datetime
import json
import math

import numpy as np
import polars as pl
import pytest

import confusion as cf
from confusion import frames, report
from tests.helpers import kinds, refused, words

MAP = {"actual": "reference", "predicted": "map", "count": "n"}
DAY = datetime.date(2026, 3, 2)


def table(*rows, columns=("actual", "predicted", "n")):
    return pl.DataFrame(rows, list(columns), orient="row")


def queue(found=400, false_alarms=100, misses=2, cleared=498, unseen=49_500):
    """Every flagged row was reviewed, and 500 of the others."""
    return table(
        (1, 1, found), (0, 1, false_alarms), (1, 0, misses), (0, 0, cleared), (None, 0, unseen)
    )


def of_queue(rows=None, **options):
    rows = queue() if rows is None else rows
    return frames.evaluate(
        rows, **{"count": "n", "sampled_by": "predicted", "as_of": DAY, **options}
    )


def width(estimate):
    return estimate.high - estimate.low


def test_olofssons_estimates_reproduce(data):
    ev = frames.evaluate(data / "olofsson.csv", sizes=data / "olofsson_hectares.csv", **MAP)
    names = ["deforestation", "gain", "forest", "non-forest"]
    by_class = {result.label: result.metrics for result in ev.classes}
    totals = {total.label: total.estimate for total in ev.sampling.totals}
    assert round(ev.metrics["accuracy"].value, 2) == 0.95
    assert width(ev.metrics["accuracy"]) <= 1.4 * 0.04
    assert [round(by_class[n]["precision"].value, 2) for n in names] == [0.88, 0.73, 0.93, 0.96]
    assert [round(by_class[n]["recall"].value, 2) for n in names] == [0.75, 0.85, 0.93, 0.96]
    assert [round(totals[n].value) for n in names] == [21_158, 11_686, 285_770, 581_386]
    for name, margin in zip(names, [6_158, 3_756, 15_510, 16_282], strict=True):
        assert 2 * margin <= width(totals[name]) <= 1.4 * 2 * margin
    assert (ev.sampling.unit, ev.sampling.population, ev.sampling.labelled) == (
        "hectares",
        900_000,
        640,
    )


def test_stehmans_estimates_reproduce_where_the_strata_are_not_the_classes():
    """The example of Stehman (2014), with its standard errors."""
    rows = pl.DataFrame(
        {
            "stratum": [name for name in "1234" for _ in range(10)],
            "predicted": list("AAAAAAABBBABBBBBBBBBBBCCCCCCBBDDDDDDDDDD"),
            "actual": list("AAAAACBABCABBBBBAABBCCCCCDDBBADDDDDDDCCB"),
        }
    )
    sizes = {"1": 40_000, "2": 30_000, "3": 20_000, "4": 10_000}
    ev = frames.evaluate(rows, sampled_by="stratum", sizes=sizes)
    b, totals = ev.classes[1].metrics, ev.sampling.totals
    for estimate, value, error in (
        (ev.metrics["accuracy"], 0.63, 0.085),
        (b["precision"], 0.574, 0.125),
        (b["recall"], 0.794, 0.114),
        (totals[0].estimate, 35_000, 8_200),
        (totals[2].estimate, 20_000, 6_400),
    ):
        assert estimate.value == pytest.approx(value, rel=1e-3)
        assert 0.9 < width(estimate) / (2 * 1.96 * error) <= 1.4


def test_a_review_queue_weighs_each_miss_by_the_rows_that_it_stands_for():
    ev = of_queue()
    assert ev.matrix.to_table() == [[49_800, 100], [200, 400]]
    assert ev.metrics["recall"].value == pytest.approx(400 / 600)
    assert (ev.rows.read, ev.rows.counted) == (50_500, 1_000)
    assert {"rows_excluded", "uneven_truth"}.isdisjoint(kinds(ev))


def test_a_fully_labelled_stratum_has_no_error():
    precision = of_queue().metrics["precision"]
    assert (precision.low, precision.high) == pytest.approx((0.8, 0.8))


def test_no_miss_in_the_sample_still_allows_for_some():
    """Were there 250 misses, 500 of 50,000 rows would show none 8% of the time."""
    assert of_queue(queue(misses=0, cleared=500)).metrics["recall"].low < 400 / 650


def test_sizes_give_what_the_unlabelled_rows_give():
    ev = of_queue(queue().drop_nulls(), sizes={0: 50_000, 1: 500})
    assert ev.metrics == of_queue().metrics


def test_an_area_gets_no_correction_for_a_finite_population():
    sample = table((1, 1, 40), (0, 1, 35), (0, 0, 75))
    of_rows, of_area = (
        of_queue(sample, sizes=table((0, 900), (1, 100), columns=["predicted", unit]))
        for unit in ("rows", "km2")
    )
    assert width(of_area.metrics["precision"]) > 1.8 * width(of_rows.metrics["precision"])


def test_a_finished_matrix_takes_sizes(file):
    matrix = file(",a,b\na,45,5\nb,10,40\n")
    ev = frames.evaluate(
        matrix, matrix_rows="predicted", sizes=file("class,ha\na,100\nb,900\n", "s.csv")
    )
    assert ev.matrix.to_table() == [[90, 180], [10, 720]]
    by_truth = frames.evaluate(
        matrix, matrix_rows="actual", sampled_by="actual", sizes={"a": 100, "b": 900}
    )
    assert by_truth.matrix.to_table() == [[90, 10], [180, 720]]
    assert by_truth.classes[0].metrics["recall"].low < 0.9


def test_a_stratum_with_no_labels_makes_only_what_depends_on_it_undefined():
    rows = queue(misses=0, cleared=0).with_columns(s=pl.col("predicted") * 0.9)
    ev = of_queue(rows, score="s", predicted="predicted", metrics=["roc_auc"])
    assert ev.metrics["precision"].value == 0.8
    for name in ("recall", "accuracy", "f1", "roc_auc"):
        assert ev.metrics[name].reason == "the stratum '0' has no labelled row"
    assert kinds(ev) == ["unlabelled_stratum"]
    assert (
        cf.check(ev, [cf.Rule(metric="recall", at_least=0.5)]).evaluation.verdict == "undetermined"
    )
    assert "the accuracy to beat" not in report.html(ev)


@pytest.mark.parametrize("options", [{}, {"score": "s"}, {"probabilities": "s"}])
def test_a_group_with_no_labelled_row_is_kept(options):
    rows = queue().with_columns(
        site=pl.when(pl.col("actual").is_null()).then(pl.lit("b")).otherwise(pl.lit("a")),
        s=0.1 + 0.8 * pl.col("predicted"),
    )
    ev = of_queue(rows, by="site", **options)
    assert [group.metrics["recall"].defined for group in ev.groups] == [True, False]
    assert cf.Evaluation.from_json(ev.to_json()) == ev
    assert report.html(ev)


def test_a_group_allows_for_its_unlabelled_rows():
    of_a = [(1, 1, 50, "a"), (None, 0, 300, "a")]
    of_b = [(1, 1, 50, "b"), (0, 0, 100, "b"), (None, 0, 9_600, "b")]
    rows = table(*of_a, *of_b, columns=["actual", "predicted", "n", "site"])
    recall = of_queue(rows, by="site").groups[0].metrics["recall"]
    assert recall.value == 1
    assert recall.low < 0.5


def test_scores_take_the_implied_weights():
    from sklearn.metrics import log_loss, roc_auc_score

    rows = queue().with_columns(s=pl.Series([0.9, 0.6, 0.3, 0.4, 0.2]))
    actual, scores, weights = [1, 0, 1, 0], [0.9, 0.6, 0.3, 0.4], [400, 100, 200, 49_800]
    auc = of_queue(rows, score="s").metrics["roc_auc"].value
    assert auc == pytest.approx(roc_auc_score(actual, scores, sample_weight=weights))
    loss = of_queue(rows, probabilities="s").metrics["log_loss"].value
    assert loss == pytest.approx(log_loss(actual, scores, sample_weight=weights))


def test_days_add_each_with_its_own_strata():
    monday = of_queue()
    tuesday = of_queue(queue(misses=10, cleared=490, unseen=4_500), as_of=DAY.replace(day=3))
    both = cf.combine([cf.Evaluation.from_json(day.to_json()) for day in (monday, tuesday)])
    assert both.metrics["recall"].value == pytest.approx(800 / (800 + 200 + 100))
    assert [stratum.size for stratum in both.sampling.strata] == [50_000, 500, 5_000, 500]
    twice = cf.combine([monday, of_queue(as_of=DAY.replace(day=3))])
    assert width(twice.metrics["recall"]) < 0.85 * width(monday.metrics["recall"])


def test_labels_from_a_file_of_truth_need_no_flag_for_the_rest():
    predictions = pl.DataFrame({"id": range(100), "predicted": [1] * 10 + [0] * 90})
    truth = pl.DataFrame({"id": range(19), "actual": [1] * 11 + [0] * 8})
    ev = frames.evaluate(predictions, truth=truth, on="id", sampled_by="predicted")
    assert ev.metrics["recall"].value == 0.5


def test_a_baseline_is_not_beaten_on_rows_that_could_not_be_seen():
    """The baseline alone flags 2,000 rows, of which none happened to be reviewed."""
    rows = table(
        (1, 1, 0, 30), (1, 1, 1, 100), (0, 0, 0, 100), (None, 0, 1, 2_000), (None, 0, 0, 47_900),
        columns=["actual", "predicted", "old", "n"],
    )  # fmt: skip
    assert not of_queue(rows, baseline="old").comparison.differences["recall"].excludes_zero


def test_the_judge_corrects_pandalm(data):
    rows = pl.read_csv(data / "pandalm.csv", infer_schema=False)
    truth = (rows["human"] == rows["pandalm"]).mean()
    held = []
    for seed in range(20):
        kept = pl.int_range(pl.len()).shuffle(seed) < 200
        sample = rows.with_columns(pl.when(kept).then("human").alias("human"))
        ev = frames.evaluate(sample, actual="human", predicted="pandalm", judge="gpt")
        held.append(ev.metrics["accuracy"].low <= truth <= ev.metrics["accuracy"].high)
    assert sum(held) >= 18
    valid = rows.filter(pl.col("gpt") != "garbage")
    claimed = ev.sampling.judge.metrics["accuracy"].value
    assert claimed == pytest.approx((valid["gpt"] == valid["pandalm"]).mean())
    assert "The judge's labels" in report.html(ev).replace("&#39;", "'")


def test_a_good_judge_narrows_the_interval():
    random = np.random.default_rng(0)
    actual = random.integers(2, size=20_000)
    predicted, judge = (
        np.where(random.random(20_000) < p, actual, 1 - actual) for p in (0.8, 0.94)
    )
    rows = pl.DataFrame({"actual": actual, "predicted": predicted, "judge": judge})
    sample = rows.with_columns(pl.when(pl.int_range(pl.len()) < 300).then("actual").alias("actual"))
    ev = frames.evaluate(sample, judge="judge")
    shares = rows.group_by("predicted", "judge").len()
    rates = (
        rows[:300]
        .group_by("predicted", "judge")
        .agg(right=(pl.col("actual") == pl.col("predicted")).mean())
    )
    by_hand = shares.join(rates, ["predicted", "judge"]).select(
        (pl.col("len") * pl.col("right")).sum()
    )
    assert ev.metrics["accuracy"].value == pytest.approx(by_hand.item() / 20_000)
    assert width(ev.metrics["accuracy"]) < 0.75 * width(ev.sampling.judge.trusted_alone)
    assert ev.sampling.judge.labels_saved > 200


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ("predicted,size\n1,500\n", "no size for the stratum '0'"),
        ("predicted,size\n1,500\n0,\n", "line 3: the stratum '0' has no size"),
        ("predicted,size\n1,500\n0,-4\n", "a size is zero or more"),
        ("predicted,size\n1,0.01\n0,0.99\n", "smaller than its sample"),
        ("predicted,size\n1,500\n1,500\n", "already has a size"),
        ("predicted,size,cost\n1,500,1\n", "one more column"),
    ],
)
def test_bad_sizes_are_refused(file, sizes, message):
    with refused(message):
        of_queue(queue().drop_nulls(), sizes=file(sizes))


def test_an_edited_stratum_does_not_open():
    with refused("strata do not add up"):
        cf.Evaluation.from_json(of_queue().to_json().replace('"size":50000', '"size":40000'))


def test_missing_truth_names_the_flag():
    (finding, *_) = frames.evaluate(queue(), count="n", missing="drop").findings
    assert "--sampled-by" in finding.text


def test_the_names_of_remote_sensing():
    names = [
        "users_accuracy",
        "producers_accuracy",
        "omission_error",
        "commission_error",
        "overall_accuracy",
    ]
    metrics = [
        cf.precision,
        cf.recall,
        cf.false_negative_rate,
        cf.false_discovery_rate,
        cf.accuracy,
    ]
    assert list(map(cf.lookup, names)) == metrics


def test_a_job_reads_its_sizes_from_beside_it(cli, tmp_path):
    folder = tmp_path / "job"
    folder.mkdir()
    queue().drop_nulls().write_csv(folder / "rows.csv")
    (folder / "sizes.csv").write_text("predicted,rows\n0,50000\n1,500\n")
    (folder / "job.toml").write_text(
        'files = "rows.csv"\ncount = "n"\nsizes = "sizes.csv"\noutput = ["r.json", "r.xlsx"]\n'
    )
    assert "1,000 rows labelled of 50,500 rows" in words(cli("run", "job/job.toml"))
    assert "200 (2)" in words(cli("render", "job/r.json"))


def test_a_plan_gives_buderers_size(cli):
    """Buderer's own example: 90% and 85% to within 10 points, at a prevalence of 20%."""
    flags = "plan --sensitivity 0.9 --specificity 0.85 --prevalence 0.2 --width 0.2 --json"
    plans = json.loads(cli(*flags.split()).stdout)["plans"]
    assert [plan["buderer"] for plan in plans] == [173, 62]


def test_a_plan_is_the_fewest_labels_that_give_the_width():
    from statsmodels.stats.proportion import proportion_confint

    labels = cf.plan(cf.Counts(tp=9, fp=0, fn=1, tn=0), width=0.05).labels
    widths = [np.ptp(proportion_confint(0.9 * n, n, method="wilson")) for n in (labels, labels - 1)]
    assert widths[0] <= 0.05 < widths[1]


def test_a_plan_shares_labels_by_size_times_deviation(cli, file):
    sizes = file("map,hectares\na,1000\nb,3000\n")
    flags = ["--accuracy", "a=0.5", "--accuracy", "b=0.9", "--width", "0.04", "--json"]
    a, b = json.loads(cli("plan", "--sizes", str(sizes), *flags).stdout)["plans"][0]["strata"]
    assert b["labels"] / a["labels"] == pytest.approx(3 * 0.3 / 0.5, rel=0.01)
    cochran = (0.25 * 0.5 + 0.75 * 0.3) ** 2 / (0.02 / 1.96) ** 2
    assert math.isclose(a["labels"] + b["labels"], cochran, rel_tol=0.1)


@pytest.mark.parametrize(
    "text",
    [
        "Areas in 2025,\n,\npredicted,hectares\na,100\nb,900\n",
        "sep=,\npredicted,hectares\na,100\nb,900\n",
        "hectares,predicted\n100,a\n900,b\n",
    ],
)
def test_sizes_may_have_a_title_and_any_order_of_columns(file, text):
    points = {"actual": [*"aabb"], "predicted": [*"aaab"]}
    ev = frames.evaluate(points, sizes=file(text, "sizes.csv"))
    assert ev.metrics["accuracy"].value == pytest.approx(0.1 * 2 / 3 + 0.9)
