"""Following the remedy that a refusal names gives the right result."""

import json

import pytest

CLASSES = "actual,predicted\ncat,cat\ndog,cat\ndog,dog\ndog,dog\n"
DECLARED = "--label cat --label dog"
WITH_SITES = "actual,predicted,site\n1,1,North\n0,0,north\n1,0,South\n0,0,South\n"
JOINED = "actual,predicted\na;b,b;a\na,a\nb,b\nb,a\n"


@pytest.mark.parametrize(
    ("text", "flags", "named", "remedy"),
    [
        (
            "actual,predicted\ncat,0\ndog,0\ndog,1\ndog,1\n",
            "",
            "--relabel",
            "--relabel 0=cat --relabel 1=dog",
        ),
        (CLASSES.replace("cat,cat", "kitten,cat"), DECLARED, "--relabel", "--relabel kitten=cat"),
        (CLASSES + "unsure,cat\n", f"{DECLARED} --missing drop", "--null", "--null unsure"),
        (CLASSES + "PAD,cat\n", DECLARED, "--ignore", "--ignore PAD"),
        (CLASSES.replace("dog,cat", "dog,pass"), DECLARED, "--invalid", "--invalid wrong"),
        (CLASSES.replace("dog,cat", "dog,"), "", "--invalid", "--invalid wrong"),
        (CLASSES + ",cat\n", "", "--missing drop", "--missing drop"),
        (CLASSES + "dog,?\n", "--invalid error", "--invalid drop", "--invalid drop"),
        (CLASSES.replace("dog,cat", "Dog,cat"), "", "--spellings merge", "--spellings merge"),
        (WITH_SITES, "--by site", "--spellings merge", "--spellings merge"),
        (WITH_SITES, "--explore site", "--spellings merge", "--spellings merge"),
        ("a,b\n1,1\n0,1\n0,0\n0,0\n", "", "--actual", "--actual a --predicted b"),
        ("actual,predicted,n\n1,1,2\n0,1,1\n0,0,1\n", "", "--count", "--count n"),
        (JOINED, "", "--split ';'", "--split ;"),
        (
            'actual,predicted\n"[1, 3]","[3, 1]"\n[2],[2]\n[1],[1]\n[2],[1]\n',
            "",
            "--multilabel",
            "--multilabel",
        ),
        (
            "actual,p\n1,3\n0,2\n0,-1\n0,-2\n",
            "--actual actual --probabilities p",
            "--logits",
            "--logits",
        ),
        (
            "actual,s\n1,30\n0,20\n0,9\n0,2\n",
            "--actual actual --score s",
            "--threshold",
            "--threshold 10",
        ),
        (
            "actual,p\nill,.9\nok,.6\nok,.1\nok,.2\n",
            "--actual actual --probabilities p",
            "--positive",
            "--positive ill",
        ),
        ("x,a,b\na,2,1\nb,0,1\n", "", "--matrix-rows", "--matrix-rows actual"),
    ],
)
def test_three_of_four_rows_are_right(cli, file, text, flags, named, remedy):
    path = file(text)
    assert named in " ".join(cli("report", path, *flags.split(), status=2).stderr.split())
    result = json.loads(cli("report", path, *flags.split(), *remedy.split(), "--json").stdout)
    metrics = result["overall"]["metrics"]
    assert (metrics.get("accuracy") or metrics["subset_accuracy"])["value"] == 0.75
