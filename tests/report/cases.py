"""Evaluations that strain a report. Those that read published data take its folder."""

import functools

import numpy as np
import polars as pl

import confusion as cf
from confusion import frames
from tests.helpers import binary, by_site, count

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "{{ 7*7 }} | **b** [a](b)",
    "</style>\x1b[31m]]>",
]


def noisy(labels, groups, rows=600):
    generator = np.random.default_rng(0)
    actual, guess = generator.integers(len(labels), size=(2, rows))
    site = generator.integers(len(groups), size=rows)
    predicted = np.where(generator.random(rows) < 0.3 + 0.6 * (site % 2), actual, guess)
    names, sites = pl.Series(labels), pl.Series(groups)
    return pl.DataFrame(
        {
            "actual": names.gather(actual),
            "predicted": names.gather(predicted),
            "site": sites.gather(site),
        }
    )


def hostile():
    frame = noisy(HOSTILE, HOSTILE[:2]).rename({"site": HOSTILE[0]})
    ev = frames.evaluate(frame, by=HOSTILE[0], title=HOSTILE[1], about={HOSTILE[2]: HOSTILE[3]})
    return cf.check(ev, [cf.Rule(metric="recall", each="class", at_least=0.99)]).evaluation


def long_labels():
    labels = ["W" * 150, *(f"a long label, number {i}, ".ljust(150, "x") for i in range(3))]
    ev = frames.evaluate(
        noisy(labels, labels),
        by="site",
        title="A long title " * 30,
        paper="letter",
        favourable=labels[0],
    )
    return cf.check(
        ev, [cf.Rule(metric="recall", each="group", label=labels[0], at_least=0.99)]
    ).evaluation


def with_history():
    rules, history = [cf.Rule(metric="recall", each="group", max_drop=0)], []
    for day, found in enumerate((160, 165, 158, 100), 1):
        groups = by_site(a=binary(160, 20, 40, 180), b=binary(found, 20, 200 - found, 180))
        history.append(
            cf.check(
                cf.evaluate(groups, as_of=f"2026-01-0{day}"), rules, history=history
            ).evaluation
        )
    return history[-1]


def where_and_when():
    frame = noisy([f"class {i}" for i in range(4)], ["north", "south"], 4000).with_row_index("row")
    row = pl.col("row")
    broken = (row % 50 >= 40) | ((row >= 3000) & (pl.col("site") == "south"))
    frame = frame.with_columns(
        predicted=pl.when(broken).then(pl.lit("I cannot say. " * 9)).otherwise("predicted"),
        age=20 + row % 50,
        day=(20_000 + row // 100).cast(pl.Date),
        patient=pl.format("a patient with a very long identifier, number {}", row // 2),
    )
    return frames.evaluate(
        frame,
        invalid="wrong",
        by="site",
        explore="age",
        time="day",
        id="patient",
        cluster="patient",
    )


def hiring():
    frame = noisy(["hired", "rejected"], [*(f"race {i}" for i in range(10)), None], 3000)
    frame = frame.with_columns(sex=pl.Series(["female", "male", "male"] * 1000))
    return frames.evaluate(
        frame, no_actual=True, by=["site", "sex"], favourable="hired", min_share=0.03, about="a=b"
    )


def several_models():
    frame = noisy([f"class {i}" for i in range(8)], ["a"], 4000).with_row_index("row")
    row = pl.col("row")
    models = {
        f"model number {i}": pl.when((row * i) % 23 < i).then("predicted").otherwise("actual")
        for i in range(1, 20)
    }
    return frames.evaluate(frame.with_columns(**models), models="model*")


SYNTHETIC = {
    "hiring": hiring,
    "several models": several_models,
    "where and when": where_and_when,
    "cats and dogs": lambda: cf.evaluate(count(["cat"] * 5 + ["dog"] * 95, ["dog"] * 100)),
    "one class": lambda: cf.evaluate(count("a" * 30, "a" * 30)),
    "huge counts": lambda: cf.evaluate(
        cf.Matrix.from_table(
            np.arange(1, 37).reshape(6, 6) * 1_234_567, labels=list("abcdef"), rows="actual"
        )
    ),
    "hostile": hostile,
    "long labels": long_labels,
    "history": with_history,
    "20 classes": lambda: frames.evaluate(
        noisy([f"class {i}" for i in range(20)], ["a"], 30_000), display_rows="predicted"
    ),
    "500 groups": lambda: frames.evaluate(noisy([0, 1], list(range(500)), 50_000), by="site"),
}
PUBLISHED = {
    "compas": lambda data: frames.evaluate(
        data / "compas.csv", by=["race", "sex", "age_cat"], favourable=0
    ),
    "scores": lambda data: frames.evaluate(
        data / "yardstick_two_class_example.csv",
        score="Class1",
        positive="Class1",
        baseline="predicted",
        weight="weight",
        cost_fp=1,
        cost_fn=9,
        metrics=["fbeta(2)", "lift"],
    ),
    "scoring rates": lambda data: frames.evaluate(
        data / "compas.csv", no_actual=True, score="decile_score", by=["race", "sex"]
    ),
    "two tests": lambda data: frames.evaluate(
        pl.read_csv(data / "yardstick_two_class_example.csv").with_columns(
            pl.col("predicted").shift(3)
        ),
        score="Class1",
        positive="Class1",
        baseline="predicted",
        baseline_score="weight",
        missing="drop",
        keep={"recall": 0.95},
        metrics="ppv_at_prevalence(0.01)",
    ),
    "probabilities": lambda data: frames.evaluate(
        data / "yardstick_hpc_cv.csv", actual="obs", probabilities=["VF", "F", "M", "L"]
    ),
    "several labels": lambda data: frames.evaluate(
        data / "ecg_multilabel.csv",
        multilabel=True,
        actual="actual_*",
        predicted="dnn_*",
        baseline="stud_*",
        by="cardio_RBBB",
    ),
    "imagenet": lambda data: frames.evaluate(
        data / "imagenet.csv", names=dict(pl.read_csv(data / "imagenet_classes.csv").rows())
    ),
}
NAMES = [*SYNTHETIC, *PUBLISHED]


def case(name, request):
    return _made(name, request.getfixturevalue("data") if name in PUBLISHED else None)


@functools.cache
def _made(name, data):
    return PUBLISHED[name](data) if data else SYNTHETIC[name]()
