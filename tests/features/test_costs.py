"""Where errors have costs, cost decides and accuracy does not."""

import polars as pl

import confusion as cf
from confusion import frames, report
from tests.helpers import binary, kinds

COSTS = {"cost_fp": 1, "cost_fn": 20}


def keen_and_shy():
    """Of 100 positives in 2,000 rows, one model finds 90 with 300 false alarms, at a cost of 500.

    The other finds 40 with 20, at a cost of 1,220. It is the more accurate: 96% against 84.5%.
    """
    row = pl.int_range(2000)
    return pl.select(
        actual=row < 100, keen=row.is_between(10, 399), shy=row.is_between(60, 119)
    ).cast(pl.Int8)


def test_the_cheaper_model_wins_though_it_is_less_accurate():
    options = {"predicted": "keen", "baseline": "shy"}
    assert "worse_than_baseline" in kinds(frames.evaluate(keen_and_shy(), **options))
    ev = frames.evaluate(keen_and_shy(), **options, **COSTS)
    assert "better_than_baseline" in kinds(ev)
    assert "no_better_than_majority" not in kinds(ev)
    assert cf.Evaluation.from_json(ev.to_json()) == ev


def test_models_are_ranked_by_cost():
    def order(**costs):
        ev = frames.evaluate(keen_and_shy(), predicted="shy", models="keen", **costs)
        return [model.name for model in ev.models]

    assert (order(), order(**COSTS)) == (["shy", "keen"], ["keen", "shy"])


def test_the_guess_to_beat_is_the_cheapest_one():
    # The model costs 20 * 99 = 1,980, and flagging all 1,000 rows costs 900.
    ev = cf.evaluate(binary(tp=1, fp=0, fn=99, tn=900), **COSTS)
    assert ev.findings[0].headline == "The model costs more than flagging every row."
    assert "costs 1.98 per row" in ev.findings[0].text


def test_a_threshold_above_every_score_is_called_flagging_nothing():
    frame = pl.DataFrame({"actual": [1, 0, 0, 0] * 50, "s": [0.6, 0.9, 0.2, 0.7] * 50})
    text = report.markdown(frames.evaluate(frame, score="s", cost_fp=50, cost_fn=1))
    assert "Flagging nothing" in text
    assert "threshold of 2" not in text
