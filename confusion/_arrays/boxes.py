"""Matching detected boxes to the true ones, as COCO's evaluation does at one IoU (Lin et al. 2014).

The kinds of error follow TIDE (Bolya et al. 2020).
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from confusion._arrays.matching import (
    CODE_OF,
    NOTHING,
    Codes,
    Matched,
    Namer,
    marked,
    match_in_turn,
    pairs_within_documents,
    refuse_unlike_lengths,
)
from confusion._arrays.spans import as_documents
from confusion._base.errors import InputError, suggestion
from confusion._base.labels import Label
from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._base.text import clipped, printable, quoted
from confusion._counts.matches import MatchOutcome
from confusion._counts.matrix import Matrix
from confusion._counts.scores import DEFAULT_THRESHOLD

BoxFormat: TypeAlias = Literal["xyxy", "xywh", "cxcywh"]
BACKGROUND = "background"
DEFAULT_IOU = 0.5
_LEAST_OVERLAP = 0.1  # under this IoU, a box is on the background
_SIZE_EDGES = (32**2, 96**2)  # areas, in square pixels


class Boxes(NamedTuple):
    """In the order of their images. A score or an area is `nan` where none was given."""

    document: Ints
    label: Ints
    numbers: Floats  # four for each box, as they were written
    score: Floats
    area: Floats
    is_crowd: Mask


def count_boxes(
    *,
    actual: Iterable[Iterable[Mapping[str, Any]]],
    predicted: Iterable[Iterable[Mapping[str, Any]]],
    box_format: BoxFormat,
    iou: float = DEFAULT_IOU,
    threshold: float = DEFAULT_THRESHOLD,
    labels: Sequence[Label] | None = None,
    background: Label = BACKGROUND,
) -> Matrix:
    """Count detected boxes. Each image is a cluster.

    Args:
        actual: For each image, its boxes: mappings of `label`, `box` and perhaps `iscrowd`.
        predicted: The model's, which may have a `score`.
        box_format: Two corners, "xyxy"; a corner and the size, "xywh"; or the centre and the size,
            "cxcywh".
        iou: The least intersection over union at which two boxes match.
        threshold: A box with a lower score is left out.
        labels: The classes, in order. Without it they are those that occur.
        background: What to call the row and the column of boxes that match nothing.

    >>> cat, near = {"label": "cat", "box": [0, 0, 9, 9]}, {"label": "cat", "box": [1, 0, 9, 9]}
    >>> count_boxes(actual=[[cat], []], predicted=[[near], [cat]], box_format="xyxy").counts("cat")
    Counts(tp=1, fp=1, fn=0, tn=0)
    """
    if box_format not in get_args(BoxFormat):
        raise InputError(
            f"There is no box format {quoted(box_format)}. "
            f"{suggestion(box_format, get_args(BoxFormat))}"
        )
    check_iou(iou)
    true, found = as_documents(actual, "actual"), as_documents(predicted, "predicted")
    refuse_unlike_lengths(true, found, "image")

    def name(i: int) -> str:
        return f"The image at position {i}"

    codes = Codes()
    sides = boxes_of_records(true, codes, name), boxes_of_records(found, codes, name)
    return match_boxes(*sides, box_format, iou, threshold, name).as_matrix(
        list(codes), background, labels
    )


def check_iou(iou: float) -> None:
    if not 0 < iou <= 1:
        raise InputError(f"--iou lies above 0 and up to 1, such as 0.5, so it cannot be {iou:g}.")


def boxes_of_records(documents: Sequence[Sequence[Any]], labels: Codes, name: Namer) -> Boxes:
    try:
        return _as_arrays(documents, labels)
    except (KeyError, TypeError, ValueError, AttributeError):
        for number, document in enumerate(documents):
            for box in document:
                try:
                    _as_arrays([[box]], Codes())
                except (KeyError, TypeError, ValueError, AttributeError):
                    raise InputError(
                        f"{name(number)}: each object needs a label and a box of four numbers, and "
                        f"one is {clipped(printable(box), 80)}."
                    ) from None
        raise


def _as_arrays(documents: Sequence[Sequence[Any]], labels: Codes) -> Boxes:
    boxes = list(chain.from_iterable(documents))
    keys = set().union(*boxes)
    numbers = list(map(itemgetter("box"), boxes))
    if set(map(len, numbers)) - {4}:
        raise ValueError

    def optional(key: str) -> Floats:
        return (
            np.array([box.get(key) for box in boxes], float)
            if key in keys
            else np.full(len(boxes), math.nan)
        )

    codes = labels.of(map(itemgetter("label"), boxes), len(boxes))
    if None in labels:
        raise ValueError
    crowds = (
        [str(box.get("iscrowd")).casefold() in ("1", "1.0", "true") for box in boxes]
        if "iscrowd" in keys
        else False
    )
    scores = optional("score")
    return Boxes(
        document=np.repeat(np.arange(len(documents)), list(map(len, documents))),
        label=codes,
        numbers=np.fromiter(chain.from_iterable(numbers), float, 4 * len(boxes)).reshape(-1, 4),
        score=np.where(np.isnan(scores), math.inf, scores) if "score" in keys else scores,
        area=optional("area"),
        is_crowd=np.broadcast_to(crowds, len(boxes)),
    )


def _as_xywh(boxes: Boxes, box_format: BoxFormat, name: Namer) -> Floats:
    """A row for each of x, y, the width and the height. Raises for a box that is none."""
    x, y, width, height = boxes.numbers.T
    if box_format == "xyxy":
        width, height = width - x, height - y
    elif box_format == "cxcywh":
        x, y = x - width / 2, y - height / 2
    faults = {
        "has a value that is not a finite number": ~np.isfinite(boxes.numbers).all(axis=1),
        f"has no area when it is read as {box_format}": ~((width > 0) & (height > 0)),
        "has a score that is missing, or is not finite": np.isinf(boxes.score),
    }
    for fault, is_faulty in faults.items():
        if is_faulty.any():
            first = int(is_faulty.argmax())
            raise InputError(
                f"{name(int(boxes.document[first]))}: the box {boxes.numbers[first].tolist()} "
                f"{fault}."
            )
    return np.array([x, y, width, height])


def _overlaps(
    true: Boxes, found: Boxes, of_true: Floats, of_found: Floats, least: float
) -> tuple[Ints, Ints, Floats]:
    """The pairs with an IoU of at least `least`. A crowd's is over the prediction's area alone."""
    pairs = []
    true_right, true_bottom = of_true[:2] + of_true[2:]
    found_right, found_bottom = of_found[:2] + of_found[2:]
    for ours, theirs in pairs_within_documents(true.document, found.document):
        width = np.minimum(true_right[ours], found_right[theirs]) - np.maximum(
            of_true[0][ours], of_found[0][theirs]
        )
        meet = np.flatnonzero(width > 0)
        ours, theirs, width = ours[meet], theirs[meet], width[meet]
        height = np.minimum(true_bottom[ours], found_bottom[theirs]) - np.maximum(
            of_true[1][ours], of_found[1][theirs]
        )
        shared = width * np.maximum(height, 0)
        own_area = of_found[2][theirs] * of_found[3][theirs]
        union = own_area + of_true[2][ours] * of_true[3][ours] - shared
        ious = shared / np.where(true.is_crowd[ours], own_area, union)
        is_near = ious >= least
        pairs.append((ours[is_near], theirs[is_near], ious[is_near]))
    all_ours, all_theirs, all_ious = map(np.concatenate, zip(*pairs, strict=True))
    # The surest prediction chooses first, and takes its best overlap. Ties go as in pycocotools.
    order = np.lexsort([-all_ours, -all_ious, all_theirs, -np.nan_to_num(found.score)[all_theirs]])
    return all_ours[order], all_theirs[order], all_ious[order]


def match_boxes(
    true: Boxes, found: Boxes, box_format: BoxFormat, iou: float, threshold: float, name: Namer
) -> Matched:
    """Boxes are matched within a class first, so that each class's counts are COCO's."""
    of_true, of_found = _as_xywh(true, box_format, name), _as_xywh(found, box_format, name)
    iou = min(iou, 1 - 1e-10)
    ours, theirs, ious = _overlaps(true, found, of_true, of_found, min(iou, _LEAST_OVERLAP))
    is_alike = true.label[ours] == found.label[theirs]
    is_close = (ious >= iou) & ~true.is_crowd[ours]
    count = len(found.label)

    # A box under the threshold chooses after all those above it, so it changes none of their
    # matches.
    match_of, is_found = np.full(count, NOTHING), np.zeros(len(true.label), bool)
    match_in_turn(ours[is_alike & is_close], theirs[is_alike & is_close], match_of, is_found)
    is_hit = match_of != NOTHING
    in_crowd = ~is_hit & marked(theirs[is_alike & (ious >= iou) & true.is_crowd[ours]], count)
    is_under = found.score < threshold
    match_of[is_under] = NOTHING
    is_found = marked(match_of[match_of != NOTHING], len(is_found))

    is_counted = ~(is_under | in_crowd)
    across = is_close & is_counted[theirs]
    match_in_turn(ours[across], theirs[across], match_of, is_found)
    is_left = is_counted & (match_of == NOTHING)
    is_duplicate = marked(theirs[is_alike & is_close], count)
    falls_short = is_alike & ~true.is_crowd[ours] & (is_left & ~is_duplicate)[theirs]
    conditions = {
        MatchOutcome.UNDER_THRESHOLD: is_under,
        MatchOutcome.IN_CROWD: in_crowd,
        MatchOutcome.RIGHT: is_hit,
        MatchOutcome.DUPLICATE: is_left & is_duplicate,
        MatchOutcome.POOR_OVERLAP: marked(theirs[falls_short], count),
        MatchOutcome.WRONG_CLASS: marked(theirs[is_close], count),
    }
    outcomes = np.select(
        list(conditions.values()),
        [CODE_OF[outcome] for outcome in conditions],
        CODE_OF[MatchOutcome.SPURIOUS],
    )

    areas = np.where(np.isnan(true.area), of_true[2] * of_true[3], true.area)
    sizes = np.searchsorted(_SIZE_EDGES, areas, "right")
    is_missed = ~is_found & ~true.is_crowd
    of_misses = np.where(
        marked(ours[falls_short], len(is_found)),
        CODE_OF[MatchOutcome.POOR_OVERLAP],
        CODE_OF[MatchOutcome.MISSED],
    )
    of_predictions = Matched.of(
        found.document,
        actual=np.append(true.label, NOTHING)[match_of],
        predicted=np.where(is_counted, found.label, NOTHING),
        outcome=outcomes,
        size=np.append(sizes, NOTHING)[match_of],
        score=np.where(in_crowd, math.nan, found.score),
        is_hit=is_hit,
    )
    of_truth = Matched.of(
        true.document[is_missed],
        true.label[is_missed],
        NOTHING,
        of_misses[is_missed],
        sizes[is_missed],
    )
    return Matched.joined([of_predictions, of_truth])
