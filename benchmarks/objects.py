"""Entities and boxes: speed beside the peers or, with `coverage`, how often intervals hold."""

import copy
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import confusion as cf
from benchmarks.common import coverage, print_table
from confusion import frames
from tests import peers

random = np.random.default_rng(0)
DRAWS = 1000


def seconds(work, times=1):
    """The best of so many runs."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return min(taken)


def row(name, target, ours, theirs):
    return name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}x", target


def scored(matrix):
    return [cf.per_class(metric, matrix) for metric in (cf.precision, cf.recall, cf.f1)]


def of_spans():
    from seqeval.metrics import classification_report

    actual, predicted = tagged(50_000, 20, 0.9, 1)
    ours = seconds(lambda: scored(cf.count_spans(actual=actual, predicted=predicted)), 3)
    yield row(
        "1M tokens, against seqeval",
        "10x",
        ours,
        seconds(lambda: classification_report(actual, predicted)),
    )


def of_boxes():
    import supervision

    instances, results = peers.coco_files(random, 5000, 14, 100, classes=80, side=400, crowds=0.01)
    actual, predicted = peers.as_lists(instances, results)
    ours = seconds(
        lambda: scored(
            cf.count_boxes(actual=actual, predicted=predicted, box_format="xywh", threshold=0)
        ),
        3,
    )
    own_copy = copy.deepcopy((instances, results))
    theirs = seconds(lambda: peers.by_pycocotools(*own_copy, 0.5))
    yield row("5,000 images of 100 boxes, against pycocotools", "5x", ours, theirs)

    def as_array(boxes, *further):
        rows = [
            [
                *b["box"][:2],
                *np.add(b["box"][:2], b["box"][2:]),
                int(b["label"][1:]),
                *(b[key] for key in further),
            ]
            for b in boxes
        ]
        return np.array(rows, float).reshape(-1, 5 + len(further))

    arrays = [as_array(boxes, "score") for boxes in predicted], list(map(as_array, actual))
    names = [category["name"] for category in instances["categories"]]
    theirs = seconds(
        lambda: supervision.ConfusionMatrix.from_tensors(*arrays, names, conf_threshold=0)
    )
    yield row("The same, against supervision, which is given arrays", "", ours, theirs)

    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "instances.json"), Path(folder, "results.json")
        for path, content in zip(paths, (instances, results), strict=True):
            path.write_text(json.dumps(content))
        ours = seconds(
            lambda: frames.evaluate(paths[1], truth=paths[0], boxes=True, threshold=0), 2
        )
        theirs = seconds(
            lambda: peers.by_pycocotools(*(json.loads(path.read_text()) for path in paths), 0.5)
        )
    yield row("A whole evaluation of their files, against pycocotools' counts", "", ours, theirs)


def skills(count, right, spread):
    """Each document's own chance of being right. With a small `spread`, errors gather in a few."""
    return random.beta(right * spread, (1 - right) * spread, count)


def tagged(count, length, right, spread):
    true = random.choice(["O"] * 12 + ["B-X", "B-X", "B-Y", "B-Z", "I-X"], (count, length))
    is_kept = random.random(true.shape) < skills(count, right, spread)[:, None]
    other = random.choice(["O"] * 6 + ["B-X", "B-Y", "B-Z"], true.shape)
    return true.tolist(), np.where(is_kept, true, other).tolist()


def spans(count, right):
    actual, predicted = tagged(count, 20, right, 1)
    return cf.count_spans(actual=actual, predicted=predicted)


def boxes(count, right):
    """A few images are crowded, as in COCO."""
    actual, predicted = [], []
    for size, skill in zip(random.geometric(0.2, count), skills(count, right, 2), strict=True):
        true = [
            {"label": "XXYZ"[random.integers(4)], "box": [20 * i, 0, 10, 10]} for i in range(size)
        ]
        errors = ({"label": "Z"}, {"box": [0, 50, 10, 10]}, {"score": 0})
        actual.append(true)
        predicted.append(
            [
                {"score": 1, **b, **({} if random.random() < skill else errors[random.integers(3)])}
                for b in true
            ]
        )
    return cf.count_boxes(actual=actual, predicted=predicted, box_format="xywh")


METRICS = [
    *map(cf.micro, (cf.precision, cf.recall, cf.f1)),
    cf.macro(cf.f1),
    *(cf.for_class(metric, "Y") for metric in (cf.precision, cf.recall, cf.f1)),
]


def held():
    for name, draw in (("sentences", spans), ("images", boxes)):
        for count, right in ((30, 0.8), (100, 0.95), (100, 0.7), (500, 0.9)):
            whole, samples = draw(100_000, right), [draw(count, right) for _ in range(DRAWS)]
            figures = (
                coverage(metric(whole), [cf.interval(metric, m) for m in samples])
                for metric in METRICS
            )
            yield f"{count} {name}, {right:.0%} right", *figures


if __name__ == "__main__":
    if sys.argv[1:] == ["coverage"]:
        print_table(["Case", *(metric.title for metric in METRICS)], held())
    else:
        print_table(["Work", "Ours", "The peer", "Faster by", "Target"], [*of_spans(), *of_boxes()])
