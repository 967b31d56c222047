"""From rows of probabilities to each kind of count. Classes are given by their places."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from confusion._arrays.rows import RowDesign
from confusion._base.labels import Classes, natural_key
from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._counts.cells import Cells
from confusion._counts.confidence import LEVELS, Confidence, bin_of
from confusion._counts.histograms import FINEST, Histograms, keys_of, next_histogram
from confusion._counts.kinds import Count
from confusion._counts.losses import CLIPPED, Losses
from confusion._counts.rankings import COARSE, Rankings


def both_classes(probabilities: Floats, place: Ints | int) -> Floats:
    """Of two classes, from the probabilities of the one at this place."""
    wide, is_second = probabilities.astype(float), np.equal(place, 1)
    return np.column_stack(
        [np.where(is_second, 1 - wide, wide), np.where(is_second, wide, 1 - wide)]
    )


def count_kinds(
    classes: Classes,
    actual: Ints,
    answers: Ints,
    values: Floats,
    design: RowDesign,
    so_far: Mapping[str, Any] | None,
) -> dict[str, Count]:
    """The counts `so_far` of other rows only say how fine a grid is worth keeping."""
    rows, wide = np.arange(len(actual)), np.ascontiguousarray(values, float)
    return {
        "losses": _losses(classes, actual, values, wide, design),
        "confidence": count_confidence(classes, actual, answers, wide[rows, answers], design),
        "rankings": count_rankings(classes, wide, (rows, actual), (rows, answers), design, so_far),
    }


def _losses(
    classes: Classes, actual: Ints, values: Floats, wide: Floats, design: RowDesign
) -> Losses:
    own, least = values[np.arange(len(actual)), actual], np.finfo(values.dtype).eps
    likelier, tied = ((x(values, own[:, None])).sum(axis=1) for x in (np.greater, np.equal))
    squared = np.maximum(np.einsum("ij,ij->i", wide, wide) - 2 * own.astype(float) + 1, 0)
    losses = {
        "log_loss": -np.log(np.maximum(own, least).astype(float)),
        "brier": squared / 2 if len(classes.labels) == 2 else squared,
    }
    all_rows = np.zeros(len(actual), int)
    sums = {CLIPPED: replace(design, weights=None).sums(1.0 * (own < least), all_rows)}
    for name, x in losses.items():
        for moment, (each, power) in enumerate([(x, 1), (x, 2), (x * x, 2)]):
            sums[name, moment] = design.sums(each, all_rows, power=power)
    named = [cells.regroup(lambda _, key=key: key) for key, cells in sums.items()]  # type: ignore[misc]
    return Losses(classes, design.cells(likelier, tied - 1), Cells.merge(named))


def count_confidence(
    classes: Classes, actual: Ints, answers: Ints, confidence: Floats, design: RowDesign
) -> Confidence:
    # A float32 may lie just under the decimal that it was written as.
    levels = np.searchsorted(LEVELS, confidence + 3e-8, "right") - 1
    which = np.append(_natural_places(classes), 0)[answers] * (len(classes.labels) == 2)
    cells = design.cells(levels, which, (actual == answers).astype(int))
    sums = design.sums(confidence, np.array(list(map(bin_of, LEVELS)))[levels], which)
    return Confidence(classes, cells.regroup(lambda k: (LEVELS[k[0]], *k[1:])), sums)


def count_rankings(
    classes: Classes,
    values: Floats,
    actual: tuple[Ints, Ints],
    predicted: tuple[Ints, Ints],
    design: RowDesign,
    so_far: Mapping[str, Any] | None,
) -> Rankings:
    """`actual` and `predicted` are the rows and the columns of the values that are so."""
    labels, (rows, width) = classes.labels, values.shape
    keys = keys_of(values, 2 * _natural_places(classes))
    keys[actual] = next_histogram(keys[actual])
    bits = so_far["rankings"]._histograms.bits if so_far else FINEST
    layers = [np.repeat(layer, width) for layer in design.layers]
    own = np.zeros(values.shape, bool)
    own[actual] = True
    if design.blocks is None:
        cells = _sides(own, design)
    else:
        each = np.repeat(np.arange(rows), width), np.tile(np.arange(width), rows)
        coarse = np.searchsorted(COARSE, values.ravel(), "right") - 1
        cells = design.at(each[0]).cells(each[1], coarse, own.ravel().astype(int))
    return Rankings(
        classes,
        cells.regroup(lambda k: (labels[k[0]], float(COARSE[k[1]]), k[2])),
        replace(design, blocks=None)
        .at(predicted[0])
        .cells(predicted[1])
        .regroup(lambda k: (labels[k[0]],)),
        Histograms.of(2 * width * bool(rows), bits, keys.ravel(), layers),
    )


def _sides(own: Mask, design: RowDesign) -> Cells[Any]:
    """Each class's own rows and the others, a column at a time."""
    rows = np.ones(len(own)) if design.times is None else design.times
    layers = [rows] if design.weights is None else [design.layers[0], rows, design.layers[1]]
    found: list[dict[Any, float]] = [{} for _ in layers]
    for side, mask in enumerate((~own, own)):
        for layer, sums in zip(layers, found, strict=True):
            is_one = layer is rows and design.times is None
            totals = mask.sum(axis=0) if is_one else np.einsum("i,ij->j", layer, mask)
            plain = (totals.astype(np.int64) if layer is rows else totals).tolist()
            sums |= {(column, 0, side): n for column, n in enumerate(plain) if n}
    return Cells(*(found if found[0] else found[:1]))


def _natural_places(classes: Classes) -> Ints:
    order = sorted(range(len(classes.labels)), key=lambda i: natural_key(classes.labels[i]))
    return np.argsort(order)
