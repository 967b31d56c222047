"""Audits of decisions that have no truth. Expected values are counted here, by other means."""

import datetime
import io
import json

import numpy as np
import polars as pl
import pypdf
import pytest

import confusion as cf
from confusion import frames, report
from tests.helpers import binary, by_site, kinds, other_engines, refused


def applicants(**groups):
    """Each group's (selected, all). The group `unknown` has no value."""
    rows = [
        (None if name == "unknown" else name, "hired" if i < hired else "rejected")
        for name, (hired, total) in groups.items()
        for i in range(total)
    ]
    return pl.DataFrame(rows, ["sex", "decision"], orient="row")


def audit(frame, **options):
    usual = {"predicted": "decision", "favourable": "hired", "by": "sex"}
    return frames.evaluate(frame, no_actual=True, **usual | options)


def ratios(ev):
    return {group.key: group.metrics["impact_ratio"].value for group in ev.groups}


def test_rates_and_ratios_with_no_matrix():
    ev = audit(applicants(male=(667, 1390), female=(555, 1181)), metrics=["accuracy", "recall"])
    assert ev.metrics["selection_rate"].value == 1222 / 2571
    assert ratios(ev) == {("female",): pytest.approx(555 / 1181 / (667 / 1390)), ("male",): 1}
    assert {ev.metrics[name].reason for name in ("accuracy", "recall")} == {
        "there is no truth to compare with"
    }
    with refused("no truth"):
        _ = ev.matrix
    assert json.loads(ev.to_json())["version"] == 2
    assert cf.Evaluation.from_json(ev.to_json()) == ev
    page = report.html(audit(applicants(male=(667, 1390), female=(355, 1181))))
    assert "four fifths" in page
    assert not any(
        word in page.casefold() for word in ("accuracy", "false positive", "denominator.")
    )


def test_unknown_people_are_shown_and_are_not_the_reference():
    frame = applicants(male=(60, 100), female=(50, 100), unknown=(63, 100))
    ev = audit(frame)
    assert ratios(ev)["female",] == pytest.approx(5 / 6)
    assert ev.disparities[0].ratio.value == pytest.approx(5 / 6)
    assert ev.groups[-1].metrics["selection_rate"].value == 0.63
    assert ev.groups[-1].metrics["impact_ratio"].reason == "its category is unknown"
    assert (
        "Sex was not recorded for 100 people" in ev.findings[kinds(ev).index("unknown_groups")].text
    )
    assert ratios(audit(frame, reference="sex=(missing)"))["female",] == pytest.approx(50 / 63)
    with_truth = frames.evaluate(
        frame.with_columns(actual="decision"), predicted="decision", favourable="hired", by="sex"
    )
    assert ratios(with_truth) == pytest.approx({("female",): 5 / 6, ("male",): 1, (None,): 1.05})
    rule = cf.Rule(metric="selection_rate", min_ratio=0.8)
    assert cf.check(ev, [rule])
    assert cf.check(with_truth, [rule])


def test_rows_of_an_unknown_group_still_show_a_gap_against_them():
    matrices = {("a",): binary(90, 10, 10, 90), (None,): binary(40, 10, 60, 90)}
    ev = cf.evaluate(cf.Groups(matrices, by=["site"]))
    assert ev.disparities[1].difference.value == pytest.approx(0.5)
    assert "group_gap" in kinds(ev)


def test_the_reference_is_the_highest_that_min_share_keeps():
    frame = applicants(male=(300, 600), female=(160, 400), other=(8, 10))
    assert ratios(audit(frame))["male",] == pytest.approx(0.5 / 0.8)
    assert "1.000†" in report.html(audit(frame))
    ev = audit(frame, min_share=0.02)
    assert ratios(ev)["female",] == pytest.approx(0.8)
    assert "impact_ratio" not in kinds(ev), "four fifths is not under four fifths"
    assert ev.groups[2].metrics["selection_rate"].value == 0.8
    assert ev.groups[2].metrics["impact_ratio"].reason == "it is under 2% of the total"
    assert "it is under 2% of the total" in report.html(ev)


def test_a_low_ratio_is_a_claim_only_on_evidence():
    assert kinds(audit(applicants(male=(20, 40), female=(14, 40)))) == ["unclear_ratio"]
    assert kinds(audit(applicants(male=(200, 400), female=(140, 400)))) == ["impact_ratio"]


def test_the_scoring_rate_of_compas(data):
    path = data / "compas.csv"
    ev = frames.evaluate(path, no_actual=True, score="decile_score", by=["race", "sex"])
    assert ev.metrics["scoring_rate"].value == 3317 / 7214
    assert "selection_rate" not in ev.metrics
    shares = pl.read_csv(path).group_by("race", "sex").agg((pl.col("decile_score") > 4).mean())
    crossed = {g.key: g.metrics["scoring_rate"].value for g in ev.groups if len(g.by) == 2}
    assert crossed == pytest.approx({(race, sex): share for race, sex, share in shares.rows()})


def scored(seed, rows, decimals=None, spread=1.0):
    generator = np.random.default_rng(seed)
    scores = 0.3 + spread * generator.normal(size=rows)
    sexes = generator.choice(["f", "m"], rows)
    return pl.DataFrame({"sex": sexes, "s": scores if decimals is None else scores.round(decimals)})


def above_median(frame):
    shares = frame.with_columns(pl.col("s") > pl.col("s").median()).group_by("sex").mean()
    return pytest.approx({(sex,): share for sex, share in shares.rows()}, abs=1e-12)


def scoring_rates(ev):
    return {group.key: group.metrics["scoring_rate"].value for group in ev.groups}


@pytest.mark.parametrize(
    "frame",
    [
        scored(0, 50, 0),
        scored(1, 60_000),
        scored(2, 60_001),
        pl.concat([scored(3, 30_000, spread=1e-9), scored(4, 30_000)]),
        pl.concat(
            [scored(5, 30_000, spread=0.01), scored(6, 30_000).with_columns(pl.col("s") + 99)]
        ),
    ],
    ids=["ties", "even", "odd", "crowded middle", "empty middle"],
)
def test_the_median_is_exact_however_many_scores_there_are(frame):
    ev = frames.evaluate(frame, no_actual=True, score="s", by="sex")
    assert scoring_rates(ev) == above_median(frame)
    stored = json.loads(ev.to_json())["overall"]["standing_counts"]["median"]
    assert stored == pytest.approx(frame["s"].median(), rel=1e-15)


def test_weights_count_towards_the_median():
    frame = pl.DataFrame({"s": [1, 2, 3, 4], "w": [1, 1, 5, 2]})
    ev = frames.evaluate(frame, no_actual=True, score="s", weight="w")
    assert ev.metrics["scoring_rate"].value == 2 / 9


def test_added_results_are_cut_at_their_one_median():
    def of(frame, day):
        return frames.evaluate(frame, no_actual=True, score="s", by="sex", as_of=f"2026-01-0{day}")

    days = [scored(0, 300, 1), scored(1, 200, 1).with_columns(pl.col("s") + 1)]
    stored = (cf.Evaluation.from_json(of(frame, i).to_json()) for i, frame in enumerate(days, 1))
    assert scoring_rates(cf.combine(stored)) == above_median(pl.concat(days))
    with refused("their own median"):
        cf.combine([of(days[0], 1), of(scored(2, 30_000), 2)])


def test_a_threshold_gives_a_selection_rate_either_way():
    frame = pl.DataFrame({"s": [1, 2, 3, 4, 5]})
    for favourable, rate in ((None, 0.4), (0, 0.6)):
        ev = frames.evaluate(frame, no_actual=True, score="s", threshold=4, favourable=favourable)
        assert ev.metrics["selection_rate"].value == rate


@other_engines
def test_other_engines(convert):
    frame = applicants(male=(6, 10), female=(5, 10), unknown=(1, 2))
    assert audit(convert(frame)).groups == audit(frame).groups
    scores = scored(0, 50, 1)
    ev = frames.evaluate(convert(scores), no_actual=True, score="s", by="sex")
    assert scoring_rates(ev) == above_median(scores)


def test_mistakes_are_named(file):
    frame = applicants(male=(6, 10), female=(5, 10))
    with refused("--no-actual"):
        frames.evaluate(frame, predicted="decision")
    with refused("--favourable.*'hired'"):
        audit(frame, favourable=None)
    with refused("header is repeated"):
        audit(file(frame.write_csv() * 2))
    with refused("--count"):
        audit(frame.group_by("sex", "decision").len("n"))
    with refused("row of totals"):
        audit(applicants(male=(6, 10), Total=(1, 1)))
    three = frame.with_columns(frame["decision"].clone().scatter([0, 1], "pending"))
    assert "not 'pending' and 'rejected'" in audit(three).notes[0].text
    copied = applicants(male=(20, 40)).with_columns(actual="decision")
    notes = frames.evaluate(copied, predicted="decision").notes
    assert any("--no-actual" in note.text for note in notes)


def test_a_named_reference():
    groups = by_site(a=binary(90, 10, 10, 90), b=binary(80, 10, 20, 90), c=binary(60, 10, 40, 90))
    misses = cf.evaluate(groups, reference=["site=B"]).disparities[1]
    assert misses.reference == ("b",)
    assert [gap.ratio.value for gap in misses.gaps] == pytest.approx([0.5, 1, 2])
    with refused("no group 'z'"):
        cf.evaluate(groups, reference={"site": "z"})
    with refused("no --by column"):
        frames.evaluate("never read.csv", by="site", reference="sex=m")


def test_crossed_groups_take_the_named_values(data):
    def crossed(*named):
        options = {"no_actual": True, "by": ["race", "sex"], "favourable": 0, "reference": named}
        return frames.evaluate(data / "compas.csv", **options).disparities[2].reference

    assert crossed("race=Caucasian", "sex=Female") == ("Caucasian", "Female")
    assert crossed("race=Caucasian") == ("Caucasian", "Male")


@pytest.mark.parametrize(("hired", "verdict"), [(300, "fail"), (505, "pass"), (700, "fail")])
def test_max_drop_of_a_rate_with_no_better_way_is_either_way(hired, verdict):
    rule = cf.Rule(metric="selection_rate", max_drop=0.05)
    before = audit(applicants(male=(500, 1000)), as_of="2026-01-01")
    today = audit(applicants(male=(hired, 1000)), as_of="2026-01-02")
    outcome = cf.check(today, [rule], history=[before])
    assert outcome.verdict == verdict
    assert outcome.rules[0].checks[0].drop.value == pytest.approx(abs(hired / 1000 - 0.5))
    assert cf.check(today, [cf.Rule(metric="mcc", at_least=0.5)]).verdict == "undetermined"


@pytest.mark.parametrize("favourable", ["hired", None])
def test_a_rise_is_a_shift_too(favourable):
    days = [applicants(male=(30 if day < 7 else 60, 100)) for day in range(1, 11)]
    frame = pl.concat(d.with_columns(day=datetime.date(2026, 1, i)) for i, d in enumerate(days, 1))
    shift = audit(frame, time="day", by=(), favourable=favourable).shifts[0]
    assert (shift.since.day, shift.before.value, shift.after.value) == (7, 0.3, 0.6)


def test_from_the_shell_and_a_job(cli, file):
    file(applicants(male=(60, 100), female=(50, 100)).write_csv(), "hiring.csv")
    flags = ["--no-actual", "--predicted", "decision", "--favourable", "hired", "--by", "sex"]
    about = ["--about", "source=Our <records>", "--about", "sum=1+1=2"]
    shell = cli("report", "hiring.csv", *flags, *about, "--reference", "sex=female", "--json")
    job = file(
        """files = ["hiring.csv"]
        no_actual = true
        predicted = "decision"
        favourable = "hired"
        by = "sex"
        reference = {sex = "female"}
        [about]
        source = "Our <records>"
        sum = "1+1=2"
        """,
        "job.toml",
    )
    one, other = (cf.Evaluation.from_json(r.stdout) for r in (shell, cli("run", job, "--json")))
    assert (one.groups, one.settings) == (other.groups, other.settings)
    assert ratios(one)["male",] == pytest.approx(1.2)
    assert "Our &lt;records&gt;" in report.html(one)


def test_no_ratio_is_no_all_clear():
    tied = pl.DataFrame({"sex": ["f", "m"] * 4, "s": [1, 5, 5, 5, 5, 5, 5, 5]})
    assert kinds(frames.evaluate(tied, no_actual=True, score="s", by="sex"))[0] == "no_ratios"
    assert kinds(audit(applicants(male=(30, 60)))) == ["no_ratios"]
    with refused("its own median"):
        cf.Rule(metric="scoring_rate", max_drop=0.02)


def test_a_small_named_group_stays_the_reference_when_crossed():
    frame = applicants(male=(300, 600), other=(4, 8)).with_columns(site=pl.int_range(608) % 2)
    ev = audit(frame, by=["sex", "site"], reference="sex=other", min_share=0.02)
    assert ev.disparities[2].reference[0] == "other"


def test_a_backfill_goes_on_past_a_day_when_no_one_is_hired(cli, file):
    days = {"2026-01-01": (0, 9), "2026-01-02": (5, 9)}
    rows = (applicants(male=counts).with_columns(day=pl.lit(day)) for day, counts in days.items())
    file(pl.concat(rows).write_csv())
    keys = 'no_actual = true\npredicted = "decision"\nfavourable = "hired"\ntime = "day"\n'
    cli("run", file(f'files = ["rows.csv"]\nhistory = "h"\n{keys}', "job.toml"), "--backfill")
    assert frames.history("h")["value"].to_list() == [0, 5 / 9]


@pytest.mark.usefixtures("pango")
def test_the_pdf_lists_every_category():
    ev = audit(applicants(**{f"group {i}.": (i % 7, 9) for i in range(45)}))
    text = " ".join(
        page.extract_text() for page in pypdf.PdfReader(io.BytesIO(report.pdf(ev))).pages
    )
    assert all(f"group {i}." in text for i in range(45))
