"""Scores as validators show them, the author's summary, results side by side, and `verify`."""

import hashlib
import json
import re
from functools import reduce
from operator import getitem
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import confusion as cf
from confusion import frames, report
from tests.helpers import csv_of, kinds, refused, words

FIXTURES = sorted(Path(__file__).parents[1].glob("fixtures/v*/**/*.json"))


@pytest.fixture
def compas(data):
    return pl.read_csv(data / "compas.csv").drop("predicted")


@pytest.fixture
def risks(data):
    rows = pl.read_csv(data / "yardstick_two_class_example.csv")
    return rows.select(actual=(pl.col("truth") == "Class1").cast(int), risk="Class1", w="weight")


def scored(seed, separation, rows=2000, shift=0.0):
    random = np.random.default_rng(seed)
    actual = (random.random(rows) < 0.3) * 1
    risk = stats.logistic.cdf(random.normal(separation * actual - 1 + shift))
    return pl.DataFrame({"actual": actual, "risk": risk, "site": random.integers(2, size=rows)})


def test_gini_and_ks_of_compas(compas):
    ev = frames.evaluate(compas, score="decile_score", threshold=5)
    sides = [compas.filter(actual=label)["decile_score"] for label in (0, 1)]
    assert ev.metrics["gini"].value == pytest.approx(
        2 * roc_auc_score(compas["actual"], compas["decile_score"]) - 1
    )
    assert ev.metrics["ks"].value == pytest.approx(stats.ks_2samp(*sides).statistic)
    assert [round(ev.metrics[name].value, 3) for name in ("gini", "ks")] == [0.404, 0.302]


def test_few_scores_make_a_band_each(compas):
    bands = frames.evaluate(compas, score="decile_score", threshold=5).scores.bands
    top = compas.filter(decile_score=10)["actual"]
    assert [band.low for band in bands] == list(range(10, 0, -1))
    assert (bands[0].rows, bands[0].positives) == (len(top), top.sum())
    assert bands[0].lift == pytest.approx(top.mean() / compas["actual"].mean())
    assert bands[0].found == pytest.approx(top.sum() / compas["actual"].sum())
    ends = proportion_confint(top.sum(), len(top), method="wilson")
    assert (bands[0].rate.low, bands[0].rate.high) == pytest.approx(ends)


def test_many_scores_make_deciles(risks):
    assert [band.rows for band in frames.evaluate(risks, score="risk").scores.bands] == [50] * 10


@pytest.mark.parametrize(
    "engine", [lambda rows: rows, lambda rows: duckdb.from_arrow(rows.to_arrow())]
)
def test_reversed_scores_are_shown_on_their_own_scale(compas, engine):
    costs = {"cost_fp": 1, "cost_fn": 3}
    plain = frames.evaluate(compas, score="decile_score", threshold=5, **costs)
    points = engine(compas.with_columns(points=700 - 10 * pl.col("decile_score")))
    ev = frames.evaluate(points, score="points", reverse_score=True, threshold=650, **costs)
    assert ev.metrics == plain.metrics
    assert (ev.scores.threshold, ev.scores.bands[0].low) == (650, 600)
    assert ev.scores.cheapest_threshold == 700 - 10 * plain.scores.cheapest_threshold
    assert cf.Evaluation.from_json(ev.to_json()) == ev
    assert not re.search(r"[−-]6\d0", report.html(ev).partition("<body>")[2])


def test_a_reversed_score_is_no_missing_value_once_it_is_negated(file):
    path = file("actual,s\n1,1\n0,5\n1,-1\n")
    ev = frames.evaluate(
        path, score="s", reverse_score=True, threshold=2, null=["-1"], missing="drop"
    )
    assert ev.matrix.to_table() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_calibration_line_is_statsmodels(risks, weight):
    ev = frames.evaluate(risks, probabilities="risk", weight=weight)
    actual, logits = risks["actual"].to_numpy(), stats.logistic.ppf(risks["risk"])
    weights = risks["w"].to_numpy() if weight else np.ones(len(risks))
    options = {"family": sm.families.Binomial(), "var_weights": weights}
    line = sm.GLM(actual, sm.add_constant(logits), **options).fit()
    shift = sm.GLM(actual, np.ones(len(actual)), offset=logits, **options).fit()
    assert ev.metrics["calibration_slope"].value == pytest.approx(line.params[1], rel=1e-5)
    assert ev.metrics["calibration_intercept"].value == pytest.approx(shift.params[0], rel=1e-5)
    expected = weights @ risks["risk"].to_numpy()
    assert ev.metrics["observed_to_expected"].value == pytest.approx(weights @ actual / expected)


def test_net_benefit_is_that_of_dcurves(risks):
    """The values are from dcurves 1.1.7, which needs an older pandas than the tests have."""
    scores = cf.count_scores(actual=risks["actual"], score=risks["risk"])
    assert [cf.net_benefit(t)(scores) for t in (0.1, 0.35, 0.8)] == pytest.approx(
        [0.47955555555555557, 0.40338461538461534, 0.268]
    )


def test_points_are_no_risks(compas):
    names = [
        "calibration_slope",
        "calibration_intercept",
        "observed_to_expected",
        "net_benefit(0.1)",
    ]
    ev = frames.evaluate(compas, score="decile_score", threshold=5, metrics=names)
    assert all("not probabilities" in ev.metrics[name].reason for name in names)
    assert "Decision curve" not in report.html(ev)


def test_groups_and_rules_have_the_new_metrics():
    ev = frames.evaluate(
        scored(0, 1.5),
        score="risk",
        by="site",
        metrics=["calibration_slope", "ks", "net_benefit(0.2)"],
    )
    assert all(group.metrics["calibration_slope"].low > 1 for group in ev.groups)
    rules = [
        cf.Rule(metric="gini", at_least=0.5),
        cf.Rule(metric="calibration_slope", at_most=1.1, each="group"),
    ]
    assert [rule.status for rule in cf.check(ev, rules).rules] == ["pass", "fail"]
    assert "Decision curve" in report.html(ev)


SUMMARY = (
    "# Purpose\n\n*Why* <script>x()</script> ![a](b.png) [c](javascript:d)\n\n| a |\n| - |\n| 1 |\n"
)


def test_the_authors_summary_is_markdown_and_nothing_more(cli, file):
    file("actual,predicted\n" + csv_of(5, 1, 1, 5))
    cli("report", "rows.csv", "-o", "r.json")
    cli(
        "render",
        "r.json",
        "--summary",
        file(SUMMARY, "s.md"),
        "--about",
        "by=Risk",
        "-o",
        "r.html",
        "-o",
        "r.md",
    )
    page = Path("r.html").read_text()
    author = page.partition('class="author"')[2].partition('class="headlines"')[0]
    assert all(part in author for part in ("<h3>Purpose</h3>", "<em>Why</em>", "<td>1</td>"))
    assert not re.search("<(script|img|a )", author)
    assert hashlib.sha256(Path("r.json").read_bytes()).hexdigest() in page
    assert ">Risk<" in page
    assert "> *Why* \\<script>x()\\</script> !\\[a]" in Path("r.md").read_text()


def test_a_summary_is_stored_with_its_result(cli, file):
    file("actual,predicted\n" + csv_of(5, 1, 1, 5))
    file(SUMMARY, "s.md")
    cli("run", file('files = "rows.csv"\nsummary = "s.md"\noutput = "r.json"\n', "job.toml"))
    assert cf.Evaluation.from_json(Path("r.json").read_text()).settings.summary == SUMMARY
    assert frames.evaluate("rows.csv", summary="s.md").settings.summary == SUMMARY
    cli("render", "r.json", "--summary", "s.md", "-o", "s.md", status=2)


def test_a_difference_has_newcombes_interval():
    old, new = cf.Counts(tp=56, fp=9, fn=14, tn=21), cf.Counts(tp=48, fp=9, fn=32, tn=21)
    (difference,) = cf.compare({"a": cf.evaluate(old), "b": cf.evaluate(new)}).differences
    recall = difference.metrics["recall"]
    assert (recall.low, recall.high) == pytest.approx(
        confint_proportions_2indep(48, 80, 56, 70, method="newcomb")
    )
    shares = np.array([[65, 35], [57, 53]]) / [[100], [110]]
    assert difference.psi == pytest.approx((shares[1] - shares[0]) @ np.log(shares[1] / shares[0]))


def test_a_fall_in_auc_is_a_finding_and_psi_goes_by_the_first_deciles():
    old, new = scored(0, 1.4), scored(1, 0.6, shift=0.8)
    both = cf.compare(
        {
            name: frames.evaluate(rows, probabilities="risk")
            for name, rows in (("old", old), ("new", new))
        }
    )
    assert both.findings[0].kind == "result_worse"
    assert "ROC AUC is" in both.findings[0].text
    edges = np.sort(old["risk"])[200::200]
    shares = np.bincount(np.searchsorted(edges, new["risk"], "right")) / len(new)
    assert both.differences[0].psi == pytest.approx((shares - 0.1) @ np.log(shares / 0.1))
    assert "unstable" in kinds(both)
    assert report.html(both).count("<figure") == 2


def test_like_samples_have_no_findings():
    results = {
        str(seed): frames.evaluate(scored(seed, 1.4), score="risk", by="site") for seed in range(4)
    }
    assert cf.compare(results).findings == ()


def test_other_classes_are_listed_and_not_tested():
    animals = cf.evaluate(cf.count(actual=["cat", "dog"], predicted=["cat", "cat"]))
    both = cf.compare({"a": cf.evaluate(cf.Counts(tp=5, fp=1, fn=1, tn=5)), "<b>": animals})
    assert (both.differences, list(both.untested)) == ((), ["<b>"])
    assert "&lt;b&gt;" in report.html(both)


@pytest.mark.usefixtures("pango")
def test_compare_writes_each_format_and_refuses_the_same_rows(cli):
    scored(0, 1.4).with_columns(old=pl.col("risk") ** 2).write_csv("rows.csv")
    for name, flags in {
        "a": "--where site=0",
        "b": "--where site=1",
        "c": "--where site=1 --score old",
    }.items():
        cli("report", "rows.csv", "--score", "risk", *flags.split(), "-o", f"{name}.json")
    outputs = [
        part for suffix in ("html", "pdf", "md", "xlsx") for part in ("-o", f"both.{suffix}")
    ]
    stored = json.loads(cli("compare", "a.json", "b.json", *outputs, "--json").stdout)
    assert [result["name"] for result in stored["results"]] == ["a", "b"]
    assert stored["differences"][0]["metrics"]["recall"]["low"] < 0
    assert "Differences" in openpyxl.load_workbook("both.xlsx").sheetnames
    assert "--baseline" in words(cli("compare", "b.json", "c.json", status=2))


def test_histories_make_an_overview_with_the_failing_job_first(cli, file):
    for name, misses in (("good", 1), ("bad", 40)):
        job = (
            'files = "{date}.csv"\nhistory = "history"\n[[rule]]\nmetric = "recall"\nat_least = '
            "0.9\n"
        )
        for day, lost in (("2026-01-01", 2), ("2026-01-02", misses)):
            file("actual,predicted\n" + csv_of(60, 5 + len(name), lost, 60), f"{name}/{day}.csv")
            cli("run", file(job, f"{name}/job.toml"), "--as-of", day, status=int(lost > 9))
    assert re.search(
        r"bad \(2026-01-02\) ✕ fail.* good \(2026-01-02\) ✓ pass",
        words(cli("compare", "good/history", "bad/history")),
    )


@pytest.fixture
def stored(cli):
    scored(0, 1.4).write_csv("rows.csv")
    cli("report", "rows.csv", "--probabilities", "risk", "--by", "site", "-o", "r.json")
    return json.loads(Path("r.json").read_text())


@pytest.mark.parametrize("release", [None, "confusion 0.1.0"])
def test_an_edited_recall_is_neither_rendered_nor_verified(cli, stored, release):
    stored["overall"]["metrics"]["recall"]["value"] = 0.99
    stored["made_with"] = release or stored["made_with"]
    Path("r.json").write_text(json.dumps(stored))
    assert "recall for all rows is stored as 0.99" in words(cli("render", "r.json", status=2))
    assert "0.99" in words(cli("verify", "r.json", status=1))


@pytest.mark.parametrize(
    "path",
    [
        "overall metrics roc_auc value",
        "groups 1 metrics f1 low",
        "scores bands 0 lift",
        "findings 0 text",
        "calibration bins 2 probability",
        "overall cells 0 2",
    ],
)
def test_verify_finds_any_edit(cli, stored, path):
    *steps, last = (int(step) if step.isdigit() else step for step in path.split())
    reduce(getitem, steps, stored)[last] *= 2
    Path("r.json").write_text(json.dumps(stored))
    assert "Not verified" in words(cli("verify", "r.json", status=1))


@pytest.mark.usefixtures("stored")
def test_verify_counts_the_files_again(cli):
    assert "and the counts from the files" in words(cli("verify", "r.json", "rows.csv"))
    scored(0, 1.4).reverse().write_csv("turned.csv")
    assert "not byte for byte" in words(cli("verify", "r.json", "turned.csv"))
    scored(0, 1.4)[1:].write_csv("fewer.csv")
    assert "the files give" in words(cli("verify", "r.json", "fewer.csv", status=1))


def test_a_newer_method_is_no_changed_number(cli, stored):
    stored["made_with"] = "confusion 0.1.0"
    stored["overall"]["metrics"]["log_loss"]["high"] *= 0.99
    Path("r.json").write_text(json.dumps(stored))
    assert "newer method" in words(cli("verify", "r.json"))


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_what_a_release_stored_is_verified_and_rendered(cli, path):
    cli("verify", path)
    cli("render", path, "-o", "r.html")


def test_compare_needs_two_results():
    with refused("two or more"):
        cf.compare({"a": cf.evaluate(cf.Counts(tp=1, fp=1, fn=1, tn=1))})
