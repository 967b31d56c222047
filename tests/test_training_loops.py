"""What a training loop or a search hands over, and what it reads back."""

import math
import pickle

import numpy as np
import polars as pl
import pytest
import sklearn
from sklearn import metrics as sk
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_validate

import confusion as cf
from confusion import frames, report
from tests.helpers import refused

X, Y = make_classification(300, weights=[0.7], random_state=0)


def test_a_collapsed_checkpoint_has_every_key():
    good, collapsed = (
        cf.evaluate(cf.count(actual=[0, 1, 1], predicted=p)).flat() for p in ([0, 1, 0], [1, 1, 1])
    )
    assert good.keys() <= collapsed.keys()
    assert math.isnan(collapsed["mcc"])


def test_lookup_takes_the_names_of_flat():
    names = [
        "miou",
        "fbeta(0.5)",
        "macro(fbeta(2))",
        "macro(precision, 'skip')",
        "expected_cost(fp=1, fn=2.5)",
        "for_class(recall, 1)",
        "ppv_at_prevalence(0.01)",
    ]
    m = cf.count(actual=[0, 1, 1, 0, 1], predicted=[0, 1, 0, 1, 1])
    figures = cf.evaluate(m, metrics=names).flat()
    overall = [
        name
        for name in figures
        if not name.startswith(("rows.", "class.")) and not name.endswith(("low", "high"))
    ]
    for name in [*overall, "class.0.recall"]:
        metric = cf.lookup(name)
        assert metric(m.counts(1) if metric.of_one_class else m) == pytest.approx(figures[name]), (
            name
        )
    assert cf.lookup("miou") == cf.macro(cf.jaccard)


@pytest.mark.filterwarnings("ignore")
def test_an_undefined_score_is_never_chosen():
    search = LogisticRegressionCV(Cs=[1e-9, 1], scoring=cf.scorer("mcc")).fit(X, Y)
    assert np.ravel(search.C_) == [1]
    grid = GridSearchCV(
        LogisticRegression(), {"C": [1e-9, 1]}, scoring=cf.scorer("false_discovery_rate")
    )
    assert grid.fit(X, Y).best_params_ == {"C": 1}


@pytest.mark.parametrize(
    ("ours", "theirs"), [("f1", "f1"), ("log_loss", "neg_log_loss"), ("roc_auc", "roc_auc")]
)
def test_routed_weights_reach_the_scorer(ours, theirs):
    weights = {"sample_weight": np.random.default_rng(0).random(len(Y))}
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        scoring = {
            "ours": pickle.loads(pickle.dumps(cf.scorer(ours))),
            "theirs": sk.get_scorer(theirs).set_score_request(sample_weight=True),
        }
        scores = cross_validate(model, X, Y, scoring=scoring, params=weights)
    assert scores["test_ours"] == pytest.approx(scores["test_theirs"])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("ours", "theirs"), [("f1", "f1"), ("mcc", "matthews_corrcoef")])
def test_a_threshold_is_tuned(ours, theirs):
    found = [
        TunedThresholdClassifierCV(LogisticRegression(), scoring=s).fit(X, Y)
        for s in (cf.scorer(ours), theirs)
    ]
    assert found[0].best_threshold_ == pytest.approx(found[1].best_threshold_)


def test_batches_of_any_length_are_joined():
    actual = [np.array([[0, 1, -100]]), np.array([[1, 1], [0, -100]])]
    logits = [np.eye(2)[np.maximum(batch, 0)] * 3 - 1 for batch in actual]
    m = cf.count(actual=actual, predicted=[batch.argmax(-1) for batch in logits], ignore=-100)
    p = cf.count_probabilities(
        actual=actual, probabilities=logits, labels=[0, 1], logits=True, ignore=-100
    )
    assert m.to_table() == p.matrix.to_table() == [[2, 0], [0, 3]]
    assert cf.log_loss(p) == pytest.approx(math.log(1 + math.exp(-3)))
    with refused("one-hot"):
        cf.count(actual=list(np.eye(3)), predicted=list(np.eye(3)))


def masks():
    random = np.random.default_rng(0)
    actual = random.integers(3, size=(30, 20, 20))
    is_right = random.random(actual.shape) < random.beta(2, 2, 30)[:, None, None]
    return actual, np.where(is_right, actual, random.integers(3, size=actual.shape))


def test_one_id_for_each_mask_gives_the_interval_of_resampled_images():
    actual, predicted = masks()
    miou = cf.lookup("miou")
    ours = cf.interval(miou, cf.count(actual=actual, predicted=predicted, cluster=range(30)))
    draws = np.random.default_rng(0).integers(30, size=(300, 30))
    low, high = np.quantile(
        [miou(cf.count(actual=actual[i], predicted=predicted[i])) for i in draws], [0.025, 0.975]
    )
    assert (ours.low, ours.high) == pytest.approx((low, high), abs=0.02)
    assert (
        cf.interval(
            miou, cf.count(actual=list(actual), predicted=list(predicted), cluster=range(30))
        )
        == ours
    )
    with refused("one for each mask"):
        cf.count(actual=actual, predicted=predicted, cluster=range(7))


def test_arrays_have_the_intervals_that_frames_have():
    random = np.random.default_rng(0)
    patient = random.integers(400, size=3000)
    risk = random.random(400)[patient].round(3)
    actual = (random.random(400)[patient] < risk) * 1
    rows = {"actual": actual, "risk": risk, "old": 1 - actual[::-1], "patient": patient}
    ev = frames.evaluate(rows, probabilities="risk", baseline="old", cluster="patient")
    shared = {"actual": actual, "cluster": patient}
    probabilities = cf.count_probabilities(probabilities=risk, labels=[0, 1], **shared)
    of_arrays = cf.evaluate(probabilities)
    assert of_arrays.flat() == pytest.approx({key: ev.flat()[key] for key in of_arrays.flat()})
    assert of_arrays.scores.choices == ev.scores.choices
    assert cf.interval(cf.roc_auc, cf.count_scores(score=risk, **shared)) == ev.metrics["roc_auc"]
    paired = cf.count_paired(predicted=(risk >= 0.5) * 1, baseline=rows["old"], **shared)
    assert cf.mcnemar(paired) == pytest.approx(ev.comparison.p_value)


def test_either_of_two_named_classes_may_be_positive():
    actual, of_dog = ["cat", "dog", "dog", "cat", "cat"], np.array([0.2, 0.9, 0.4, 0.6, 0.1])
    half = [
        cf.count_probabilities(
            actual=actual[part], probabilities=of_dog[part], labels=["cat", "dog"]
        )
        for part in (slice(2), slice(2, 5))
    ]
    ev = cf.evaluate(half[0] + half[1], positive="cat")
    assert ev.metrics["average_precision"].value == pytest.approx(
        sk.average_precision_score(actual, 1 - of_dog, pos_label="cat")
    )


def test_a_mapping_of_columns_must_be_a_table():
    with refused("'a' has 2 and 'p' has 1"):
        frames.evaluate({"a": [0, 1], "p": [0]})


def test_the_most_confident_errors_are_listed():
    rows = pl.DataFrame(
        {"id": range(20), "actual": [0] * 19 + [1], "p": np.linspace(0.52, 0.9, 20)}
    )
    ev = frames.evaluate(rows, probabilities="p", id="id")
    assert (ev.examples[0].ids, ev.examples[0].confidence[0]) == (
        ("18", "17", "16", "15", "14"),
        0.88,
    )
    halves = [frames.evaluate(rows.gather_every(2, i), probabilities="p", id="id") for i in (0, 1)]
    assert cf.combine(halves).examples == ev.examples
    assert "18 (88.0%)" in report.html(ev)


@pytest.mark.tools
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_pytorch(dtype):
    import torch

    torch.manual_seed(0)
    logits = torch.randn(4, 6, 3, dtype=getattr(torch, dtype), requires_grad=True)
    actual = torch.randint(3, (4, 6))
    actual[:, 0] = -100
    loss = torch.nn.functional.cross_entropy(logits.double().transpose(1, 2), actual).item()
    options = {"labels": range(3), "ignore": -100}
    for given in (logits, logits.transpose(1, 2)):
        p = cf.count_probabilities(actual=actual, probabilities=given, logits=True, **options)
        assert cf.log_loss(p) == pytest.approx(loss)
    p = cf.count_probabilities(
        actual=list(actual.split(3)), probabilities=list(logits.softmax(-1).split(3)), **options
    )
    assert cf.log_loss(p) == pytest.approx(loss, rel=0.01)

    said = logits.argmax(-1)
    m = cf.count(
        actual=list(actual.split(3)),
        predicted=list(said.split(3)),
        cluster=torch.arange(4),
        ignore=-100,
    )
    assert cf.accuracy(m) == pytest.approx((said == actual).sum().item() / 20)
    is_first, score = actual[:, 1:].flatten() == 0, logits[:, 1:, 0].flatten()
    auc = sk.roc_auc_score(is_first, score.detach().float())
    assert cf.roc_auc(cf.count_scores(actual=list(is_first), score=score)) == pytest.approx(auc)
    assert frames.evaluate({"actual": is_first, "s": score}, score="s", threshold=0).metrics[
        "roc_auc"
    ].value == pytest.approx(auc)
