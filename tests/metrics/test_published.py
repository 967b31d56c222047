import pytest

import confusion as cf
from confusion import frames
from tests.helpers import published

NAMES = {
    "lr_pos": "lr_plus",
    "lr_neg": "lr_minus",
    "ppv_at_prev_half": "ppv_at_prevalence(0.5)",
    "npv_at_prev_half": "npv_at_prevalence(0.5)",
    "f0.5": "fbeta(0.5)",
}


def check(counts, figures):
    for name, figure in figures.items():
        if name in ("tp", "fp", "fn", "tn"):
            assert getattr(counts, name) == figure
        else:
            metric = cf.lookup(NAMES.get(name, name.removesuffix("_pct")))
            assert metric(counts) == published(figure, 100 if name.endswith("_pct") else 1), name


def check_matrix(matrix, figures, positive=None):
    """Checks the figures that are metrics of a matrix, and says how many those were."""
    checked = 0
    for name, figure in figures.items():
        base, _, kind = name.rpartition("_")
        if kind in ("macro", "micro", "weighted", "binary") and "roc" not in base:
            inner = NAMES.get(base, base)
            name = f"for_class({inner}, {positive})" if kind == "binary" else f"{kind}({inner})"
        elif not name.startswith(("kappa", "mcc", "balanced")) and name != "accuracy":
            continue
        assert cf.lookup(name)(matrix) == published(figure), name
        checked += 1
    return checked


def test_compas(data, expected):
    groups, figures = (
        frames.count_by(data / "compas.csv", by="race"),
        expected["compas.csv"]["published"],
    )
    check(groups.overall.counts(1), figures["all"])
    for race in ("African-American", "Caucasian"):
        check(groups[(race,)].counts(1), figures[f"race={race}"])


def test_pathology(data, expected):
    m = frames.count(data / "yardstick_pathology.csv", actual="pathology", predicted="scan")
    figures = dict(expected["yardstick_pathology.csv"]["published"])
    exact = cf.interval(cf.accuracy, m, method="clopper-pearson")
    assert [exact.low, exact.high] == list(map(published, figures.pop("accuracy_exact95")))
    assert cf.majority_test(m) == published(figures.pop("p_acc_gt_nir"))
    # Caret tests the 32 false positives against the 27 false negatives.
    paired = cf.count_paired(
        actual=[1] * 59, predicted=[1] * 32 + [0] * 27, baseline=[0] * 32 + [1] * 27
    )
    assert cf.mcnemar(paired, method="corrected") == published(figures.pop("mcnemar_corrected_p"))
    check(m.counts("abnorm"), figures)


@pytest.mark.parametrize(("kind", "weight"), [("unweighted", None), ("weighted", "weight")])
class TestYardstick:
    def test_four_classes(self, data, expected, kind, weight):
        labels, figures = ["VF", "F", "M", "L"], expected["yardstick_hpc_cv.csv"]["published"][kind]
        groups = frames.count_by(
            data / "yardstick_hpc_cv.csv", by="Resample", labels=labels, weight=weight
        )
        assert check_matrix(groups.overall, figures) >= 16
        for gap in (cf.demographic_parity, cf.equal_opportunity, cf.equalized_odds):
            found = gap(groups, positive="VF").difference.value
            assert found == published(figures[f"{gap.__name__}_VF_by_Resample"])

    def test_two_classes_with_scores(self, data, expected, kind, weight):
        name = "yardstick_two_class_example.csv"
        figures = expected[name]["published"][kind]
        ev = frames.evaluate(data / name, score="Class1", positive="Class1", weight=weight)
        assert check_matrix(ev.matrix, figures, "Class1") >= 8
        assert ev.scores.roc_auc.value == published(figures["roc_auc"])
        assert ev.scores.average_precision.value == published(figures["average_precision"])


@pytest.mark.parametrize("name", ["cifar100.csv", "imagenet.csv"])
def test_many_classes(data, expected, name):
    m, figures = frames.count(data / name), expected[name]["scikit-learn"]
    assert (m.total, len(m.labels)) == (figures["n"], figures["n_classes"])
    assert check_matrix(m, figures) == 13
    found = cf.interval(cf.accuracy, m)
    assert [found.low, found.high] == published(figures["accuracy_wilson95"])
    for actual, predicted, count in figures["top_confusions"]:
        assert m.cell(actual=actual, predicted=predicted) == count


def test_ecg_diagnoses(data, expected):
    for column, figures in expected["ecg_multilabel.csv"]["published"]["per_label"].items():
        actual = f"actual_{column.partition('_')[2]}"
        check(
            frames.count(data / "ecg_multilabel.csv", actual=actual, predicted=column).counts(1),
            figures,
        )
