import json
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import confusion as cf
from confusion import frames, report
from tests.helpers import binary, by_site, count, refused

FIXTURES = Path(__file__).parents[1] / "fixtures"


def rows(seed, size=400):
    generator = np.random.default_rng(seed)
    actual = generator.integers(2, size=size)
    return pl.DataFrame(
        {
            "actual": actual,
            "old": np.where(generator.random(size) < 0.7, actual, 1 - actual),
            "score": (0.3 * actual + 0.7 * generator.random(size)).round(2),
            "w": generator.integers(0, 8, size) / 4,
            "site": pl.Series(["north", None, "south"]).gather(generator.integers(3, size=size)),
            "age": generator.integers(2, size=size),
        }
    )


EVERYTHING = {
    "score": "score",
    "baseline": "old",
    "weight": "w",
    "by": ["site", "age"],
    "favourable": 0,
}
EVERYTHING |= {
    "cost_fp": 1,
    "cost_fn": 4,
    "metrics": ["lr_plus"],
    "names": {1: "ill"},
    "about": {"value": "x"},
}


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    "make",
    [
        lambda: cf.evaluate(count("", "")),
        lambda: cf.evaluate(cf.Counts(tp=3, fp=0, fn=1, tn=10**17 + 1)),
        lambda: cf.evaluate(count([1.5, 2, 2], [1.5, 1.5, 2])),
        lambda: cf.evaluate(
            count(["value", "猫\n", "null"], ["value"] * 3, labels=["value", "null", "猫\n"])
        ),
        lambda: cf.evaluate(by_site(a=binary(40, 1, 0, 40), b=binary(40, 0, 9, 40))),
        lambda: (
            cf.check(
                frames.evaluate(rows(0), **EVERYTHING),
                [cf.Rule(metric="auc", at_least=0.5, max_gap=0.1)],
            ).evaluation
        ),
    ],
)
def test_a_result_is_strict_json_and_round_trips(make):
    ev = make()
    text = ev.to_json()
    assert strict(text)["format"] == "confusion-result"
    opened = cf.Evaluation.from_json(text)
    assert opened == ev == pickle.loads(pickle.dumps(ev))
    assert hash(opened) == hash(ev)
    assert opened.to_json() == text == make().to_json()
    assert report.html(opened) == report.html(ev)


def test_the_fixed_keys():
    m = cf.Matrix.from_table([[15, 35], [40, 10]], labels=["cat", "dog"], rows="actual")
    stored = strict(cf.evaluate(by_site(north=m), positive="dog").to_json())
    assert stored["version"] == 1
    assert stored["rows"] == {"read": 100, "counted": 100, "excluded": []}
    assert (stored["labels"], stored["positive"]) == (["cat", "dog"], "dog")
    assert stored["overall"]["cells"] == [
        ["cat", "cat", 15],
        ["cat", "dog", 35],
        ["dog", "cat", 40],
        ["dog", "dog", 10],
    ]
    recall = {"value": 0.2, "low": 0.112, "high": 0.330, "method": "wilson"}
    assert stored["overall"]["metrics"]["recall"] == pytest.approx(recall, abs=1e-3)
    assert (
        stored["classes"][0].items()
        >= {"label": "cat", "tp": 15, "fp": 40, "fn": 35, "tn": 10}.items()
    )
    assert stored["groups"][0].keys() == {"by", "key", "cells", "metrics"}
    assert (stored["groups"][0]["by"], stored["groups"][0]["key"]) == (["site"], ["north"])
    assert [stored[key] for key in ("comparison", "scores", "rules", "verdict")] == [
        None,
        None,
        [],
        None,
    ]
    undefined = strict(cf.evaluate(binary(0, 0, 1, 1)).to_json())["overall"]["metrics"]["precision"]
    assert undefined == {"value": None, "reason": "no row is predicted positive"}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-40], "cut off"),
        (lambda text: "[]", "damaged"),
        (lambda text: "{}", "not a stored result"),
        (lambda text: text.replace('"version": 1', '"version": 4'), "Upgrade"),
        (lambda text: text.replace("[0,0,9]", "[0,0,90]"), "do not add up"),
        (lambda text: text.replace("[0,0,9]", "[0,7,9]"), "not among its labels"),
        (lambda text: text.replace('"classes"', '"klasses"'), "not its labels"),
    ],
)
def test_a_damaged_or_newer_result_is_refused(damage, cause):
    with refused(cause):
        cf.Evaluation.from_json(damage(cf.evaluate(binary(5, 2, 3, 9)).to_json()))


def with_the_keys_of(old, new):
    """`new` without the keys that later releases add."""
    if isinstance(old, dict):
        return {key: with_the_keys_of(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [with_the_keys_of(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("v*/**/*.json")), ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole(path):
    ev = cf.Evaluation.from_json(path.read_bytes())
    stored = strict(path.read_bytes())
    assert with_the_keys_of(stored, strict(ev.to_json())) == stored
    assert "Method and provenance" in report.html(ev)


def test_days_add_up_to_all_their_rows_at_once():
    days = [frames.evaluate(rows(day), **EVERYTHING, as_of=f"2026-01-0{day}") for day in (2, 1, 3)]
    month = cf.combine(cf.Evaluation.from_json(each.to_json()) for each in days)
    whole = frames.evaluate(pl.concat(map(rows, (1, 2, 3))), **EVERYTHING, as_of="2026-01-03")
    for part in (
        "rows",
        "overall",
        "classes",
        "groups",
        "disparities",
        "comparison",
        "scores",
        "findings",
        "settings",
    ):
        assert getattr(month, part) == getattr(whole, part), part
    assert str(month.first_date) == "2026-01-01"


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"positive": 0}, "positive class"),
        ({"by": "site"}, "by columns"),
        ({"threshold": 0.6}, "threshold"),
        ({"weight": "w"}, "weight"),
        ({"ignore": 255}, "ignored labels"),
    ],
)
def test_results_that_do_not_belong_together_are_refused(other, cause):
    with refused(cause):
        cf.combine(
            [
                frames.evaluate(rows(0), score="score"),
                frames.evaluate(rows(1), score="score", **other),
            ]
        )


def test_unrelated_or_respelled_classes_are_refused():
    with refused("set of classes"):
        cf.combine([cf.evaluate(count("ab", "ab")), cf.evaluate(count("xy", "xy"))])
    with refused("spells them alike"):
        cf.combine([cf.evaluate(count("ab", "ab")), cf.evaluate(count("aB", "aB"))])


def test_respelled_groups_are_refused_and_separate_ones_add():
    def of(name):
        return cf.evaluate(by_site(**{name: count("ab", "ab")}))

    with refused("'Male' and another 'male'"):
        cf.combine([of("Male"), of("male")])
    assert cf.combine([of("Male"), of("Female")]).rows.counted == 4


def test_the_same_input_twice_is_refused(file):
    text = "actual,predicted\n0,0\n1,0\n"
    monday, tuesday = (
        frames.evaluate(file(text, f"{day}.csv"), as_of=f"2026-01-0{day}") for day in (1, 2)
    )
    with refused("same input"):
        cf.combine([monday, tuesday])
    with refused("same input"):
        cf.combine([cf.evaluate(count("ab", "ab"))] * 2)


@pytest.mark.parametrize(
    "path", [["comparison"], ["notes"], ["settings", "paper"], ["reading", "sheet"]], ids=str
)
def test_an_absent_key_takes_its_default(path):
    ev = cf.evaluate(count("abc", "abc"))
    stored = record = strict(ev.to_json())
    for key in path[:-1]:
        record = record[key]
    del record[path[-1]]
    assert cf.Evaluation.from_json(json.dumps(stored)) == ev


def test_a_released_result_adds_to_a_new_one():
    old = cf.Evaluation.from_json((FIXTURES / "v1/weighted/history/2026-02-01.json").read_bytes())
    frame = rows(0).rename({"score": "risk"}).cast({"actual": str, "old": str})
    new = frames.evaluate(frame, score="risk", baseline="old", weight="w", by="site")
    both = cf.combine([old, new]).overall
    assert both.matrix == old.matrix + new.matrix
    assert both.paired == old.overall.paired + new.overall.paired
    assert both.scores == old.overall.scores + new.overall.scores


def test_an_ordered_category_keeps_its_order_when_stored_and_added():
    order = ["young", "adult", "old"]

    def day(seed):
        ages = pl.Series(order, dtype=pl.Enum(order)).gather(np.arange(400) % 3)
        frame = rows(seed).with_columns(predicted="old", age=ages).to_pandas()
        return cf.Evaluation.from_json(frames.evaluate(frame, by="age").to_json())

    for ev in (day(0), cf.combine([day(0), day(1)])):
        assert [group.key[0] for group in ev.groups] == order
