"""From rows of probabilities to each kind of count. Classes are given by their places."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from confusion._arrays.rows import RowDesign
from confusion._base.labels import Classes, Label, natural_key
from confusion._base.numeric import Floats, Ints, Mask, np
from confusion._counts.blocks import Blocks
from confusion._counts.cells import Cells
from confusion._counts.class_rankings import Rankings
from confusion._counts.confidence import LEVELS, Confidence, bin_of
from confusion._counts.grid import FINEST, snap
from confusion._counts.histograms import Histograms, keys_of, next_histogram
from confusion._counts.kinds import AnyCount
from confusion._counts.losses import CLIPPED, Losses

_MASKED = 1e6  # a loss that only a logit of minus infinity, or its stand-in, gives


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
    *,
    log_losses: "Floats | None" = None,
    ignored: Collection[Label] = (),
) -> dict[str, AnyCount]:
    """The counts `so_far` of other rows only say how fine a grid is worth keeping.

    `log_losses` are the rows' exact ones, where logits gave them. An `ignored` class may have a
    column, but an answer of it does not make it occur.
    """
    rows, wide = np.arange(len(actual)), np.ascontiguousarray(values, float)
    is_class = np.array([label not in ignored for label in classes.labels])[answers]
    predicted = rows[is_class], answers[is_class]
    return {
        "losses": _losses(classes, actual, values, wide, design, log_losses),
        "confidence": count_confidence(
            classes,
            actual,
            answers,
            wide[rows, answers],
            design,
            of_either_class=len(classes.labels) == 2,
        ),
        "rankings": count_rankings(classes, wide, (rows, actual), predicted, design, so_far),
    }


def _losses(
    classes: Classes,
    actual: Ints,
    values: Floats,
    wide: Floats,
    design: RowDesign,
    log_losses: "Floats | None",
) -> Losses:
    own, least = values[np.arange(len(actual)), actual], np.finfo(values.dtype).eps
    likelier, tied = ((x(values, own[:, None])).sum(axis=1) for x in (np.greater, np.equal))
    if log_losses is None:
        is_clipped, log_losses = own < least, -np.log(np.maximum(own, least).astype(float))
    else:
        is_clipped = log_losses > _MASKED
        log_losses = np.where(is_clipped, -np.log(least), log_losses)
    squared = np.maximum(np.einsum("ij,ij->i", wide, wide) - 2 * own.astype(float) + 1, 0)
    losses = {
        "log_loss": log_losses,
        "brier": squared / 2 if len(classes.labels) == 2 else squared,
    }
    all_rows = np.zeros(len(actual), int)
    sums = {CLIPPED: replace(design, weights=None).sums(1.0 * is_clipped, all_rows)}
    sums["log_loss_if_wrong", 0] = design.sums(_if_wrong(log_losses, values.shape[1]), all_rows)
    for name, x in losses.items():
        for moment, (each, power) in enumerate([(x, 1), (x, 2), (x * x, 2)]):
            sums[name, moment] = design.sums(each, all_rows, power=power)
    named = [cells.regroup(lambda _, key=key: key) for key, cells in sums.items()]  # type: ignore[misc]
    return Losses(classes, design.cells(likelier, tied - 1), Cells.merge(named))


def _if_wrong(log_losses: Floats, classes: int) -> Floats:
    """What each row would cost if its actual class were another one, which shared the rest."""
    rest = np.where(log_losses > 0, -np.expm1(-log_losses), np.finfo(float).eps)
    return np.asarray(-np.log(rest / (classes - 1)))


def count_confidence(
    classes: Classes,
    actual: Ints,
    answers: Ints,
    confidence: Floats,
    design: RowDesign,
    *,
    of_either_class: bool = False,
) -> Confidence:
    """`of_either_class` says that of two classes, the other has the rest of the probability."""
    # A float32 may lie just under the decimal that it was written as.
    levels = np.searchsorted(LEVELS, confidence + 3e-8, "right") - 1
    which = _natural_places(classes)[answers] if of_either_class else np.zeros(len(answers), int)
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
    unknown: tuple[Ints, Ints] | None = None,
) -> Rankings:
    """`actual`, `predicted` and `unknown` are the rows and columns of the values that are so."""
    labels, (rows, width) = classes.labels, values.shape
    keys = keys_of(values, 2 * _natural_places(classes))
    keys[actual] = next_histogram(keys[actual])
    bits = so_far["rankings"].histograms.bits if so_far else FINEST
    keys, layers = keys.ravel(), [np.repeat(layer, width) for layer in design.layers]
    is_own = np.zeros(values.shape, bool)
    is_own[actual] = True
    is_other = ~is_own
    if unknown is not None and len(unknown[0]):
        is_other[unknown] = False
        known = (is_own | is_other).ravel()
        keys, layers = keys[known], [layer[known] for layer in layers]
    answers = replace(design, blocks=None).at(predicted[0]).cells(predicted[1])
    rankings = Rankings(
        classes,
        _sides(is_other, is_own, design).regroup(lambda k: (labels[k[0]], 0.0, k[1])),
        answers.regroup(lambda k: (labels[k[0]],)),
        Histograms.of(2 * width if rows else 0, bits, keys, layers),
    )
    if design.blocks is None or not rankings.tallies.weights:
        return rankings
    weights = {}
    for column, label in enumerate(labels):
        kept = np.flatnonzero(is_own[:, column] | is_other[:, column])
        snapped = snap(values[kept, column], rankings.block_bits[label], None)
        scores, codes = np.unique(snapped, return_inverse=True)
        sides, blocks = is_own[kept, column].astype(int), design.blocks[kept]
        cells = replace(design, blocks=None).at(kept).cells(codes, sides, blocks)
        for (code, side, block), weight in cells.weights.items():
            weights[(label, float(scores[code]), side), block] = weight
    return replace(rankings, tallies=replace(rankings.tallies, blocks=Blocks(weights, design.bits)))


def _sides(is_other: Mask, is_own: Mask, design: RowDesign) -> Cells[Any]:
    """Each class's own rows and the others, a column at a time."""
    rows = np.ones(len(is_own)) if design.times is None else design.times
    layers = [rows] if design.weights is None else [design.layers[0], rows, design.layers[1]]
    found: list[dict[Any, float]] = [{} for _ in layers]
    for side, mask in enumerate((is_other, is_own)):
        for layer, sums in zip(layers, found, strict=True):
            is_one = layer is rows and design.times is None
            totals = mask.sum(axis=0) if is_one else np.einsum("i,ij->j", layer, mask)
            plain = (totals.astype(np.int64) if layer is rows else totals).tolist()
            sums |= {(column, side): n for column, n in enumerate(plain) if n}
    return Cells(*(found if found[0] else found[:1]))


def _natural_places(classes: Classes) -> Ints:
    order = sorted(range(len(classes.labels)), key=lambda i: natural_key(classes.labels[i]))
    return np.argsort(order)
