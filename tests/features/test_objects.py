"""A background class, spans and boxes."""

import copy
import datetime
import json
import math

import duckdb
import numpy as np
import polars as pl
import pytest
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import IOB2, IOBES, Entities

import confusion as cf
from confusion import frames, report
from tests import peers
from tests.helpers import kinds, published, refused, words

PAIRS = {"actual": ["a", "a", "b", "-", "-", "b"], "predicted": ["a", "-", "a", "b", "-", "b"]}
TAGS = {
    "actual": [["B-X", "I-X", "O"], ["B-Y", "O", "B-X"], ["O"]],
    "predicted": [["B-X", "O", "O"], ["B-X", "B-Y", "B-X"], ["O"]],
}


def of_classes(matrix):
    return {label: matrix.counts(label).as_tuple[:3] for label in matrix.labels}


def errors(ev):
    return {
        e.kind: (e.true_objects, e.predictions)
        for e in ev.matching.errors
        if e.predictions + e.true_objects
    }


def box(label, numbers, **rest):
    return {"label": label, "box": [float(number) for number in numbers], **rest}


def of_images(actual, predicted, **options):
    rows = pl.DataFrame(
        {"actual": list(map(json.dumps, actual)), "predicted": list(map(json.dumps, predicted))}
    )
    return frames.evaluate(rows, **{"boxes": True, "box_format": "xyxy", **options})


def test_the_background_is_no_class_and_has_no_true_negatives():
    m = cf.count(**PAIRS, background="-")
    assert (m.labels, m.axis) == (("a", "b"), ("a", "b", "-"))
    assert m.to_table() == [[1, 0, 1], [1, 1, 0], [0, 1, 0]]
    assert m.cell(actual="-", predicted="b") == m.cells["-", "b"] == 1
    assert cf.micro(cf.f1)(m) == cf.macro(cf.recall)(m) == 0.5
    for metric in (cf.accuracy, cf.mcc, cf.macro(cf.specificity), cf.for_class(cf.npv, "a")):
        assert math.isnan(metric(m))
        assert "no true negatives" in cf.interval(metric, m).reason
    assert math.isnan(cf.specificity(m.counts("a") + m.counts("b")))
    with refused("same background"):
        m + cf.count(**PAIRS)


def test_matched_pairs_and_a_finished_matrix_agree_with_arrays(file):
    ev = frames.evaluate(pl.DataFrame(PAIRS), background="-")
    table = file(",a,b,none\na,1,0,1\nb,1,1,0\nnone,0,1,0\n")
    of_matrix = frames.evaluate(table, matrix_rows="actual", background="none")
    assert ev.metrics == of_matrix.metrics == cf.evaluate(cf.count(**PAIRS, background="-")).metrics
    assert (ev.rows.read, ev.rows.counted) == (6, 5)
    assert errors(ev) == {"wrong class": (1, 1), "missed": (1, 0), "spurious": (0, 1)}
    page = report.html(ev)
    assert not any(word in page for word in ("Always guessing", "Specificity", "Accuracy"))


def test_classes_0_and_1_have_no_positive_one_beside_a_background():
    ev = frames.evaluate(
        pl.DataFrame({"actual": [0, 1, -1], "predicted": [0, -1, 1]}), background=-1
    )
    assert (ev.labels, ev.positive, ev.metrics["micro(recall)"].value) == ((0, 1), None, 0.5)


def test_a_mistyped_background_is_a_warning():
    assert any(note.warning for note in frames.evaluate(pl.DataFrame(PAIRS), background="_").notes)


def test_conllevals_example_reproduces(data):
    ev = frames.evaluate(data / "conll_chunks.csv", spans=True, sequence="sentence")
    assert [ev.metrics[f"micro({name})"].value for name in ("precision", "recall", "f1")] == [
        published(figure, 100) for figure in ("68.83", "80.83", "74.35")
    ]
    figures = {
        "NP": "71.16",
        "PP": "90.36",
        "VP": "73.80",
        "ADVP": "52.63",
        "SBAR": "44.44",
        "ADJP": "0.00",
    }
    assert cf.per_class(cf.f1, ev.matrix) == {
        label: published(f1, 100) for label, f1 in figures.items()
    }
    assert "459 true spans and 539 predicted" in report.markdown(ev)


def test_tags_without_spans_get_a_warning(data):
    notes = frames.evaluate(data / "conll_chunks.csv").notes
    assert any(note.warning and "by token" in note.text for note in notes)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("scheme", "prefixes"), [("conll", "BI"), ("conll", "BIES"), ("iob2", "BI"), ("iobes", "BIES")]
)
def test_spans_agree_with_seqeval(seed, scheme, prefixes):
    actual, predicted = peers.sentences(np.random.default_rng(seed), 60, prefixes)
    if scheme == "conll":
        true, found = (set(get_entities(side)) for side in (actual, predicted))
    else:
        strict = (
            Entities(side, {"iob2": IOB2, "iobes": IOBES}[scheme]).entities
            for side in (actual, predicted)
        )
        true, found = (
            {(e.tag, e.sent_id, e.start, e.end) for s in side for e in s} for side in strict
        )
    expected = {
        label: tuple(
            sum(span[0] == label for span in part)
            for part in (true & found, found - true, true - found)
        )
        for label in {span[0] for span in true | found}
    }
    assert of_classes(cf.count_spans(actual=actual, predicted=predicted, scheme=scheme)) == expected


def test_the_hard_cases_of_spans():
    opens_inside = {"actual": [["B-X", "I-X"]], "predicted": [["I-X", "I-X"]]}
    assert of_classes(cf.count_spans(**opens_inside)) == {"X": (1, 0, 0)}
    assert of_classes(cf.count_spans(**opens_inside, scheme="iob2")) == {"X": (0, 0, 1)}
    assert of_classes(cf.count_spans(actual=[[*"BEBE"]], predicted=[[*"BIIE"]])) == {
        "entity": (0, 1, 2)
    }
    true, found = (
        [{"label": "x", "start": a, "end": b} for a, b in side]
        for side in ([(1, 2), (3, 10)], [(6, 10), (1, 2), (3, 5)])
    )
    assert of_classes(cf.count_spans(actual=[true], predicted=[found])) == {"x": (1, 2, 1)}


def test_numbered_tags_are_named_and_ignored_positions_skipped(cli, file):
    numbers = {"actual": [[-100, 1, -100, 2]], "predicted": [[2, 1, 0, 2]]}
    m = cf.count_spans(
        **{k: np.array(v) for k, v in numbers.items()}, ignore=-100, names=["O", "B-X", "I-X"]
    )
    assert of_classes(m) == {"X": (1, 0, 0)}
    file(json.dumps({key: value[0] for key, value in numbers.items()}), "rows.jsonl")
    flags = ["rows.jsonl", "--spans", "--ignore", "-100"]
    assert "--names" in words(cli("report", *flags, status=2))
    cli("report", *flags, "--names", file("0,O\n1,B-X\n2,I-X\n"), "-o", "r.json")
    assert "Verified" in words(cli("verify", "r.json", "rows.jsonl"))


def shapes_of_tags(file):
    frame = pl.DataFrame(TAGS)
    tokens = frame.with_row_index("s").explode("actual", "predicted")
    sentences = ("".join(f"w {a} {p}\n" for a, p in zip(*row, strict=True)) for row in frame.rows())
    yield frame, {}
    yield frame.to_pandas(), {}
    yield duckdb.from_arrow(frame.to_arrow()), {}
    yield file(frame.write_ndjson(), "a.jsonl"), {}
    yield file(frame.to_pandas().to_csv(index=False), "numpy.csv"), {}
    yield file(frame.select(pl.all().list.join(" ")).write_csv(), "spaces.csv"), {}
    yield file(tokens.write_csv(), "tokens.csv"), {"sequence": "s"}
    yield file("-DOCSTART- O O\r\n\r\n" + "\n".join(sentences), "a.conll"), {}


def test_every_shape_of_tags_gives_the_same_counts(file):
    for source, options in shapes_of_tags(file):
        ev = frames.evaluate(source, spans=True, **options)
        assert errors(ev) == {"wrong type": (1, 1), "wrong boundary": (1, 1), "spurious": (0, 1)}
        assert (of_classes(ev.matrix), ev.clusters.count) == ({"X": (1, 2, 1), "Y": (0, 1, 1)}, 3)


def test_a_sentence_may_run_from_one_batch_into_the_next(file, monkeypatch):
    actual, predicted = peers.sentences(np.random.default_rng(0), 300)
    tokens = pl.DataFrame({"actual": actual, "predicted": predicted}).with_row_index("s")
    path = file(
        tokens.filter(pl.col("actual").list.len() > 0).explode("actual", "predicted").write_csv()
    )
    monkeypatch.setattr("confusion.frames._sources.text.BLOCK", 500)
    ev = frames.evaluate(path, spans=True, sequence="s")
    assert of_classes(ev.matrix) == of_classes(cf.count_spans(actual=actual, predicted=predicted))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            "actual,predicted\nO O,O O\nB-X O,O\n",
            {},
            "line 3: there are 2 actual tags and 1 predicted",
        ),
        (
            "actual,predicted\nO O,O O\nS-X O,O O\n",
            {"scheme": "iob2"},
            "line 3: 'S-X' is no tag of the scheme iob2",
        ),
        ("actual,predicted\nB-X,O\nI-X,O\n", {}, "--sequence"),
        ("s,actual,predicted\n1,O,O\n2,O,O\n1,O,O\n", {"sequence": "s"}, "comes a second time"),
        (
            "s,actual,predicted,g\n1,O,O,a\n1,O,O,b\n",
            {"sequence": "s", "by": "g"},
            "changes within",
        ),
        ("actual,predicted\nB-X O,\nO O,O O\n", {}, "prediction is missing"),
    ],
)
def test_bad_sentences_are_named(file, text, options, message):
    with refused(message):
        frames.evaluate(file(text), spans=True, **options)


@pytest.mark.parametrize(("iou", "expected"), [(0.5, [649, 85, 181]), (0.75, [554, 172, 276])])
def test_pycocotools_counts_reproduce(data, iou, expected):
    ev = frames.evaluate(
        data / "coco_results.json",
        truth=data / "coco_instances.json",
        boxes=True,
        iou=iou,
        threshold=0,
    )
    assert np.sum(list(of_classes(ev.matrix).values()), axis=0).tolist() == expected
    assert ev.clusters.count == 100
    assert sum(size.support.whole for size in ev.matching.sizes) == 830


@pytest.mark.parametrize("seed", range(12))
def test_boxes_agree_with_pycocotools(file, seed):
    instances, results = peers.coco_files(np.random.default_rng(seed), 40)
    iou, threshold = (0.5, 0.75, 0.05)[seed % 3], (0, 0.5)[seed % 2]
    kept = [result for result in results if result["score"] >= threshold]
    expected = peers.by_pycocotools(*copy.deepcopy((instances, kept)), iou)
    actual, predicted = peers.as_lists(instances, results)
    options = {"iou": iou, "threshold": threshold}
    assert (
        of_classes(cf.count_boxes(actual=actual, predicted=predicted, box_format="xywh", **options))
        == expected
    )
    paths = file(json.dumps(results), "r.json"), file(json.dumps(instances), "i.json")
    assert (
        of_classes(frames.evaluate(paths[0], truth=paths[1], boxes=True, **options).matrix)
        == expected
    )


def test_the_best_threshold_is_best_when_it_is_used(data):
    def at(threshold):
        return frames.evaluate(
            data / "coco_results.json",
            truth=data / "coco_instances.json",
            boxes=True,
            threshold=threshold,
        )

    ev = at(None)
    best = ev.matching.best
    assert "best_threshold" in kinds(ev)
    assert at(best.threshold).metrics["micro(f1)"].value == pytest.approx(best.f1)
    assert all(at(other).metrics["micro(f1)"].value <= best.f1 for other in (0, 0.1, 0.3))


def test_the_hard_cases_of_boxes():
    a = box("a", [0, 0, 10, 10])
    ev = of_images(
        [[a], [], []],
        [
            [box("b", a["box"], score=0.9), box("a", [0, 0, 10, 8], score=0.8)],
            [box("a", a["box"], score=0.6)],
            [],
        ],
    )
    assert (of_classes(ev.matrix), ev.clusters.count) == ({"a": (1, 1, 0), "b": (0, 1, 0)}, 3)
    inside = [box("a", [1, 1, 3, 3]), box("a", [5, 5, 7, 7]), box("a", [20, 20, 30, 30])]
    ev = of_images([[box("a", a["box"], iscrowd=1)]], [inside])
    assert of_classes(ev.matrix) == {"a": (0, 1, 0)}
    assert [(e.rows, "crowd" in e.reason) for e in ev.rows.excluded] == [(2, True)]
    shifted = {
        "actual": [[box("a", [10, 20, 15, 25])]],
        "predicted": [[box("a", [13, 20, 15, 25])]],
    }
    assert [cf.count_boxes(**shifted, box_format=f).counts("a").tp for f in ("xywh", "xyxy")] == [
        1,
        0,
    ]


def test_each_kind_of_error_of_boxes():
    def at(x, label="a", width=10, score=0.9):
        return box(label, [x, 0, x + width, 10], score=score)

    found = [at(0), at(0, score=0.8), at(20, "b"), at(40, width=3), at(100)]
    ev = of_images([[at(0), at(20), at(40), at(60)]], [found])
    assert errors(ev) == {
        "wrong class": (1, 1),
        "poor overlap": (1, 1),
        "duplicate": (0, 1),
        "missed": (1, 0),
        "spurious": (0, 1),
    }


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [1, 1, 0, 5]}, r"image 2: the box \[1.0, 1.0, 0.0, 5.0\] has no area"),
        ({"bbox": [1, 1, math.nan, 5]}, "finite"),
        ({"image_id": 99}, "image_id 99 is not in"),
        ({"category_id": 77}, "category_id 77 is not in"),
    ],
)
def test_bad_boxes_are_named(file, change, message):
    instances, results = peers.coco_files(np.random.default_rng(0), 3)
    results.append({"image_id": 2, "category_id": 0, "bbox": [1, 1, 5, 5], "score": 0.9, **change})
    with refused(message):
        frames.evaluate(
            file(json.dumps(results), "r.json"),
            truth=file(json.dumps(instances), "i.json"),
            boxes=True,
        )


def test_the_format_of_boxes_is_never_guessed():
    with refused("--box-format"):
        frames.evaluate("never read.jsonl", boxes=True)


@pytest.mark.usefixtures("pango")
@pytest.mark.parametrize("shape", ["spans", "boxes"])
def test_the_other_features_work_on_objects(cli, file, shape):
    def day(seed):
        random = np.random.default_rng(seed)
        sides = (
            peers.sentences(random, 80)
            if shape == "spans"
            else peers.as_lists(*peers.coco_files(random, 80))
        )
        date = str(datetime.date(2026, 1, seed))
        rows = (
            {
                "actual": a,
                "predicted": p,
                "site": i % 2,
                "w": 1 + i % 3,
                "day": date,
                "name": f"doc{i}",
            }
            for i, (a, p) in enumerate(zip(*sides, strict=True))
        )
        file("\n".join(map(json.dumps, rows)), f"{date}.jsonl")
        return date

    job = 'files = "{date}.jsonl"\nby = "site"\nweight = "w"\ntime = "day"\nid = "name"\n'
    job += f'history = "h"\n{shape} = true\n'
    job += 'box_format = "xywh"\n' if shape == "boxes" else ""
    job += (
        '[[rule]]\nmetric = "macro(f1)"\nmax_drop = 0\n[[rule]]\nmetric = "recall"\neach = '
        '"class"\nat_least = 0.01\n'
    )
    job += '[[rule]]\nmetric = "micro(recall)"\nmax_gap = 0.5\n'
    for seed in (1, 2, 3):
        cli("run", file(job, "job.toml"), "--as-of", day(seed))
    outputs = [
        part
        for suffix in ["html", "pdf", "md", "xlsx", "csv", "tex", "png", "prom", "json"]
        for part in ("-o", f"all.{suffix}")
    ]
    assert "doc" in words(cli("render", "h", *outputs))
    assert "Micro recall" in words(
        cli("compare", "h/2026-01-01.json", "h/2026-01-02.json", "-o", "c.html")
    )
    cli("verify", "all.json", "2026-01-01.jsonl", "2026-01-02.jsonl", "2026-01-03.jsonl")


def test_sentences_in_files_of_one_name_are_counted_apart(file):
    line = '{"actual": ["B-PER", "O"], "predicted": ["B-PER", "%s"]}\n'
    days = [file(line % "O" * 9 + line % tag, f"{tag}/tags.jsonl") for tag in ("O", "B-LOC")]
    assert frames.evaluate(days, spans=True).clusters.count == 20
    assert cf.combine(frames.evaluate(day, spans=True) for day in days).clusters.count == 20


def tagged(found, day, stray="O"):
    """200 sentences of one entity each, of which so many are found."""
    rows = {
        "actual": [["B-X", "O"]] * 200,
        "predicted": [["B-X", "O"]] * found + [["O", stray]] * (200 - found),
        "day": [datetime.date(2026, 1, day)] * 200,
    }
    return frames.evaluate(rows, spans=True, time="day", as_of=rows["day"][0])


def test_a_drop_in_the_objects_found_is_noticed():
    nights = [tagged(180 + day % 3 if day < 15 else 100, day, "B-X") for day in range(1, 21)]
    rule = cf.Rule(metric="micro(recall)", max_drop=0)
    outcome = cf.check(nights[14], [rule], history=nights[:14])
    assert outcome.evaluation.verdict == "fail"
    assert "50.0%" in report.markdown(outcome.evaluation)
    assert "shift" in kinds(cf.combine(nights))


def test_a_class_that_only_one_tagger_predicts_does_not_stop_a_comparison(tmp_path):
    results = {"a": tagged(180, 1), "b": tagged(100, 2, "B-Y")}
    for order in (results, dict(reversed(results.items()))):
        comparison = cf.compare(order)
        assert abs(comparison.differences[0].metrics["micro(recall)"].value) == pytest.approx(0.4)
        report.write(comparison, tmp_path / "both.xlsx")
        assert "Objects" in report.html(comparison)


def test_boxes_that_were_matched_at_another_overlap_are_not_tested():
    boxes = {side: [[{"label": "cat", "box": [0, 0, 9, 9]}]] for side in ("actual", "predicted")}
    loose, tight = (
        frames.evaluate(boxes, boxes=True, box_format="xyxy", iou=x) for x in (0.5, 0.9)
    )
    assert "--iou" in cf.compare({"loose": loose, "tight": tight}).untested["tight"]


def test_a_plan_for_objects_says_how_many_sentences():
    plan = cf.plan(tagged(180, 1), metric="micro(recall)", width=0.04)
    assert plan.clusters == plan.labels  # each has one entity


@pytest.mark.spark
def test_spans_may_be_structs_on_spark(spark):
    spans = "array<struct<label: string, start: int, end: int>>"
    rows = [([("X", 0, 2)], [("X", 0, 2), ("X", 3, 4)]), ([("X", 1, 2)], [])]
    ev = frames.evaluate(
        spark.createDataFrame(rows, f"actual {spans}, predicted {spans}"), spans=True
    )
    assert of_classes(ev.overall.matrix) == {"X": (1, 1, 1)}
