"""Our values inside scikit-learn, MLflow, NumPy and Python itself."""

import math
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, make_scorer, recall_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from statsmodels.stats.proportion import proportion_confint

import confusion as cf
from confusion import frames
from tests.helpers import binary, by_site, count, refused
from tests.report.cases import HOSTILE, noisy


def problem(classes):
    if classes is None:
        return make_multilabel_classification(150, random_state=0)
    rows, y = make_classification(150, n_classes=classes, n_informative=4, random_state=0)
    return rows, np.array(["dog", "cat", "eel"])[y]


@pytest.mark.parametrize("model", [LogisticRegression(), GaussianNB()], ids=repr)
@pytest.mark.parametrize(
    ("classes", "ours", "theirs"),
    [
        (2, cf.scorer(cf.mcc), "matthews_corrcoef"),
        (2, cf.scorer(cf.recall, positive="cat"), make_scorer(recall_score, pos_label="cat")),
        (2, cf.scorer(cf.roc_auc, positive="cat"), "roc_auc"),
        (2, cf.scorer("auc", positive="dog"), "roc_auc"),
        (3, cf.scorer("macro(f1)"), "f1_macro"),
        (3, cf.scorer(cf.log_loss), "neg_log_loss"),
        (3, cf.scorer(cf.top_k_accuracy(2)), "top_k_accuracy"),
        (3, cf.scorer(cf.macro(cf.roc_auc)), "roc_auc_ovr"),
    ],
    ids=str,
)
def test_a_scorer_equals_scikit_learns(model, classes, ours, theirs):
    found, expected = (
        cross_val_score(model, *problem(classes), scoring=s, cv=3) for s in (ours, theirs)
    )
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_scorer_takes_several_labels_and_weights():
    rows, y = problem(None)
    model, weights = KNeighborsClassifier().fit(rows, y), np.arange(1, 151)
    expected = get_scorer("f1_micro")(model, rows, y, sample_weight=weights)
    assert cf.scorer("micro(f1)")(model, rows, y, sample_weight=weights) == pytest.approx(expected)


def test_greater_is_better_in_a_search_over_processes():
    def search(scoring):
        grid = GridSearchCV(LogisticRegression(), {"C": [1e-4, 1]}, scoring=scoring, n_jobs=2)
        return grid.fit(*problem(3))

    ours, theirs = search(cf.scorer(cf.error_rate)), search("accuracy")
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_ - 1)


def test_what_cannot_score_says_why():
    rows, y = problem(2)
    model = DummyClassifier().fit(rows, y)
    with refused(r"cf\.scorer\('mcc'\)"):
        make_scorer(cf.mcc)(model, rows, y)
    with refused("positive="):
        cf.scorer(cf.recall)(model, rows, y)
    with refused("better one way"):
        cf.scorer(cf.selection_rate)
    with pytest.warns(UserWarning, match="mcc is undefined"):
        assert cf.scorer(cf.mcc)(model, rows, y) == -math.inf


def with_odd_names():
    labels = [*HOSTILE, "a b", "a_b", "a/b", "a?b", "..", "猫", "x" * 300, "x" * 301]
    return frames.evaluate(noisy(labels, labels[:3], 3000), by="site", metrics="fbeta(0.5)")


def test_flat_keeps_every_name_apart():
    ev = with_odd_names()
    flat = ev.flat()
    recalls = [
        v for name, v in flat.items() if name.startswith("class.") and name.endswith(".recall")
    ]
    assert recalls == list(cf.per_class(cf.recall, ev.matrix).values())
    assert flat["macro_precision"] == cf.macro(cf.precision)(ev.matrix)


@pytest.mark.tools
def test_flat_goes_into_mlflow(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.chdir(tmp_path)
    import mlflow

    mlflow.set_tracking_uri(f"sqlite:///{tmp_path}/runs.db")
    with mlflow.start_run() as run:
        mlflow.log_metrics(flat := with_odd_names().flat())
    assert mlflow.get_run(run.info.run_id).data.metrics == flat


def test_a_table_with_intervals():
    groups = by_site(a=binary(8, 1, 2, 9), b=binary(0, 1, 0, 9))
    found = frames.table(groups, [cf.recall], intervals=True)
    assert found.columns == ["site", "recall", "recall_low", "recall_high"]
    assert found.row(0)[2:] == pytest.approx(proportion_confint(8, 10, method="wilson"))
    assert found.row(1) == ("b", None, None, None)


def test_python_and_numpy_take_our_values():
    m = count("aab", "abb")
    assert sum([m, m, m]) == cf.merge([m, m, m])
    assert sum([m.counts("a")] * 2).tp == 2
    assert np.asarray(m).tolist() == [[1, 1], [0, 1]]
    estimate = cf.interval(cf.accuracy, m)
    assert (float(estimate), f"{estimate:.1%}", f"{estimate}") == (2 / 3, "66.7%", str(estimate))
    with pytest.raises(TypeError):
        1 + m


def test_help_shows_no_python_types(cli):
    for command in ([], ["report"], ["run"], ["render"], ["metrics"], ["demo"]):
        assert not any(
            word in cli(*command, "--help").stdout for word in ("<bool>", "<list", "<str")
        )


def test_a_class_that_the_model_never_saw_has_no_probability():
    rows, y = np.zeros((4, 1)), np.array([0, 0, 0, 1])
    model = DummyClassifier().fit(rows[:3], y[:3])
    assert cf.scorer(cf.roc_auc)(model, rows, y) == 0.5
    with pytest.warns(UserWarning, match="clip|probability"):
        assert cf.scorer(cf.brier)(model, rows, y) == -0.25


def test_several_scorers_take_weights():
    rows, y = problem(2)
    scoring = {"ours": cf.scorer(cf.accuracy), "theirs": "accuracy"}
    search = GridSearchCV(GaussianNB(), {}, scoring=scoring, refit=False)
    found = search.fit(rows, y, sample_weight=np.arange(1, 151)).cv_results_
    assert found["mean_test_ours"] == pytest.approx(found["mean_test_theirs"])


SCRIPT = """
import pickle, cloudpickle, confusion as cf
@cf.metric(formula="fp / n", better="lower")
def alarms(c):
    return cf.proportion(c.fp, c.total)
assert pickle.loads(pickle.dumps(alarms)) == alarms
open("metric", "wb").write(cloudpickle.dumps(alarms))
"""


def test_a_scripts_own_metric_reaches_a_worker(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)
    alarms = pickle.loads((tmp_path / "metric").read_bytes())
    assert alarms(cf.Counts(tp=1, fp=1, fn=1, tn=1)) == 0.25


def test_no_row_is_lost_on_the_way():
    rows = {"actual": list("aabb"), "predicted": list("a?bb"), "g": ["(missing)", None] * 2}
    ev = frames.evaluate(pl.DataFrame(rows), invalid="wrong", by="g")
    assert np.asarray(ev.matrix).tolist() == [[1, 0, 1], [0, 2, 0]]
    groups = (v for k, v in ev.flat().items() if k.startswith("group") and k.endswith(".accuracy"))
    assert sorted(groups) == [0.5, 1]
