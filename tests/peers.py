"""Synthetic sentences and images, and the peers' counts of them."""

import contextlib
import io

import numpy as np


def sentences(random, count, prefixes="BI", types="XYZ", longest=12, changed=0.25):
    """Tags in any order, so that many spans are ill formed."""
    tags = np.array(["O"] * 3 + [f"{prefix}-{kind}" for prefix in prefixes for kind in types])
    actual, predicted = [], []
    for length in random.integers(longest + 1, size=count):
        true = random.choice(tags, length)
        actual.append(true.tolist())
        predicted.append(
            np.where(random.random(length) < changed, random.choice(tags, length), true).tolist()
        )
    return actual, predicted


def coco_files(random, images, most_true=6, most_found=10, classes=3, side=12, crowds=0.15):
    """Boxes on a small grid with few distinct scores, so that overlaps and scores tie."""

    def box():
        return [*random.integers(side, size=2).tolist(), *random.integers(2, side, size=2).tolist()]

    annotations, results = [], []
    for image in range(1, images + 1):
        own = []
        for _ in range(random.integers(most_true + 1)):
            bbox, is_crowd = box(), int(random.random() < crowds)
            own.append(
                {
                    "id": len(annotations) + len(own) + 1,
                    "image_id": image,
                    "category_id": int(random.integers(classes)),
                    "bbox": bbox,
                    "area": bbox[2] * bbox[3],
                    "iscrowd": is_crowd,
                }
            )
        annotations += own
        for _ in range(random.integers(most_found + 1) if most_found < 100 else most_found):
            bbox, category = box(), int(random.integers(classes))
            if own and random.random() < 0.7:
                near = own[random.integers(len(own))]
                bbox = (np.array(near["bbox"]) + random.integers(2, size=4)).tolist()
                category = near["category_id"] if random.random() < 0.8 else category
            results.append(
                {
                    "image_id": image,
                    "category_id": category,
                    "bbox": bbox,
                    "score": int(random.integers(1, 10)) / 10,
                }
            )
    instances = {
        "info": {},
        "images": [{"id": image} for image in range(1, images + 1)],
        "categories": [{"id": i, "name": f"c{i}"} for i in range(classes)],
        "annotations": annotations,
    }
    return instances, results


def as_lists(instances, results):
    """COCO's records as `count_boxes` takes them."""
    names = {category["id"]: category["name"] for category in instances["categories"]}
    sides = []
    for records in (instances["annotations"], results):
        by_image = {image["id"]: [] for image in instances["images"]}
        for record in records:
            rest = {key: record[key] for key in ("score", "iscrowd") if key in record}
            by_image[record["image_id"]].append(
                {"label": names[record["category_id"]], "box": record["bbox"], **rest}
            )
        sides.append(list(by_image.values()))
    return sides


def by_pycocotools(instances, results, iou):
    """Each class's tp, fp and fn. Both arguments are changed."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO()
        truth.dataset = instances
        truth.createIndex()
        run = COCOeval(truth, truth.loadRes(results), "bbox")
        run.params.iouThrs, run.params.areaRng, run.params.maxDets = (
            np.array([iou]),
            [[0, 1e10]],
            [1000],
        )
        run.evaluate()
    counts = {}
    for image in filter(None, run.evalImgs):
        is_matched, is_counted = image["dtMatches"][0] > 0, ~image["dtIgnore"][0].astype(bool)
        tp = int((is_matched & is_counted).sum())
        found = [
            tp,
            int((~is_matched & is_counted).sum()),
            int((image["gtIgnore"] == 0).sum()) - tp,
        ]
        name = truth.cats[image["category_id"]]["name"]
        counts[name] = [a + b for a, b in zip(counts.get(name, [0] * 3), found, strict=True)]
    return {name: tuple(found) for name, found in counts.items() if any(found)}
