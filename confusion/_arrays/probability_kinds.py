"""From rows of probabilities to each kind of count. Classes are given by their places."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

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

T = TypeVar("T")
# A float32 may lie just under the decimal that it was written as, and so under its level.
LEVEL_SLACK = 3e-8
_MASKED = 1e6  # a loss that only a logit of minus infinity, or its stand-in, gives


def both_classes(probabilities: Floats, place: Ints | int) -> Floats:
    """Of two classes, from the probabilities of the one at this place."""
    wide, is_second = probabilities.astype(float), np.equal(place, 1)
    return np.column_stack(
        [np.where(is_second, 1 - wide, wide), np.where(is_second, wide, 1 - wide)]
    )


class RowLosses(NamedTuple):
    """What each row adds to `Losses`."""

    likelier: Ints  # how many classes were likelier than the actual one
    tied: Ints  # and how many others were as likely
    is_clipped: Mask
    terms: Mapping[tuple[str, int], Floats]  # as `loss_terms` gives them

    def at(self, rows: Any) -> "RowLosses":
        terms = {key: values[rows] for key, values in self.terms.items()}
        return RowLosses(self.likelier[rows], self.tied[rows], self.is_clipped[rows], terms)


def loss_terms(log_loss: T, brier: T, if_wrong: T) -> dict[tuple[str, int], T]:
    """What is summed under each key of `Losses.sums`, for arrays or for an engine's expressions."""
    terms = {("log_loss_if_wrong", 0): if_wrong}
    for name, loss in (("log_loss", log_loss), ("brier", brier)):
        terms |= {(name, 0): loss, (name, 1): loss, (name, 2): loss * loss}  # type: ignore[operator]
    return terms


def weight_power(key: tuple[str, int]) -> int:
    """The power of its row's weight that a term is multiplied by. See `Mean.of_sums`."""
    _, moment = key
    return 2 if moment else 1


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
    """Every kind that probabilities give. The counts `so_far` say how fine a grid is worth keeping.

    `log_losses` are the rows' exact ones, where logits gave them. An `ignored` class may have a
    column, but an answer of it does not make it occur.
    """
    rows, wide = np.arange(len(actual)), np.ascontiguousarray(values, float)
    is_class = np.array([label not in ignored for label in classes.labels])[answers]
    predicted = rows[is_class], answers[is_class]
    bits = so_far["rankings"].histograms.bits if so_far else FINEST
    has_two = len(classes.labels) == 2
    return {
        "losses": count_losses(classes, row_losses(actual, values, wide, log_losses), design),
        "confidence": count_confidence(
            classes, actual, answers, wide[rows, answers], design, of_either_class=has_two
        ),
        "rankings": count_rankings(classes, wide, (rows, actual), predicted, design, bits),
    }


def row_losses(
    actual: Ints, values: Floats, wide: Floats, log_losses: "Floats | None" = None
) -> RowLosses:
    """`wide` is `values` as float64. The log loss is clipped at the precision of `values`."""
    of_actual = values[np.arange(len(actual)), actual]
    least = np.finfo(values.dtype).eps
    if log_losses is None:
        is_clipped = of_actual < least
        log_losses = -np.log(np.maximum(of_actual, least).astype(float))
    else:
        is_clipped = log_losses > _MASKED
        log_losses = np.where(is_clipped, -np.log(least), log_losses)
    class_count = values.shape[1]
    squared = np.maximum(np.einsum("ij,ij->i", wide, wide) - 2 * of_actual.astype(float) + 1, 0)
    brier = squared / 2 if class_count == 2 else squared
    return RowLosses(
        likelier=(values > of_actual[:, None]).sum(axis=1),
        tied=(values == of_actual[:, None]).sum(axis=1) - 1,
        is_clipped=is_clipped,
        terms=loss_terms(log_losses, brier, _if_wrong(log_losses, class_count)),
    )


def count_losses(classes: Classes, losses: RowLosses, design: RowDesign) -> Losses:
    one_key = np.zeros(len(losses.tied), int)
    sums = {CLIPPED: replace(design, weights=None).sums(1.0 * losses.is_clipped, one_key)}
    for key, terms in losses.terms.items():
        sums[key] = design.sums(terms, one_key, power=weight_power(key))
    named = [cells.regroup(lambda _, key=key: key) for key, cells in sums.items()]  # type: ignore[misc]
    return Losses(classes, design.cells(losses.likelier, losses.tied), Cells.merge(named))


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
    levels = np.searchsorted(LEVELS, confidence + LEVEL_SLACK, "right") - 1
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
    bits: int,
    unknown: tuple[Ints, Ints] | None = None,
) -> Rankings:
    """`actual`, `predicted` and `unknown` are the rows and columns of the values that are so.

    The histograms lie on grid `bits`, or on a coarser one.
    """
    labels, (rows, width) = classes.labels, values.shape
    keys = keys_of(values, 2 * _natural_places(classes))
    keys[actual] = next_histogram(keys[actual])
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
    blocks = _rankings_in_blocks(rankings, values, is_own, is_other, design)
    return replace(rankings, tallies=replace(rankings.tallies, blocks=blocks))


def _rankings_in_blocks(
    rankings: Rankings, values: Floats, is_own: Mask, is_other: Mask, design: RowDesign
) -> Blocks[Any]:
    assert design.blocks is not None
    weights = {}
    for column, label in enumerate(rankings.classes.labels):
        known = np.flatnonzero(is_own[:, column] | is_other[:, column])
        snapped = snap(values[known, column], rankings.block_bits[label], None)
        scores, codes = np.unique(snapped, return_inverse=True)
        sides, blocks = is_own[known, column].astype(int), design.blocks[known]
        cells = replace(design, blocks=None).at(known).cells(codes, sides, blocks)
        for (code, side, block), weight in cells.weights.items():
            weights[(label, float(scores[code]), side), block] = weight
    return Blocks(weights, design.bits)


def _sides(is_other: Mask, is_own: Mask, design: RowDesign) -> Cells[Any]:
    """Each class's own rows and the others, a column at a time."""
    rows = np.ones(len(is_own)) if design.times is None else design.times
    layers = [rows] if design.weights is None else [design.layers[0], rows, design.layers[1]]
    sums_by_layer: list[dict[Any, float]] = [{} for _ in layers]
    for side, mask in enumerate((is_other, is_own)):
        for layer, sums in zip(layers, sums_by_layer, strict=True):
            is_one = layer is rows and design.times is None
            totals = mask.sum(axis=0) if is_one else np.einsum("i,ij->j", layer, mask)
            plain = (totals.astype(np.int64) if layer is rows else totals).tolist()
            sums |= {(column, side): n for column, n in enumerate(plain) if n}
    return Cells(*sums_by_layer) if sums_by_layer[0] else Cells({})


def _natural_places(classes: Classes) -> Ints:
    order = sorted(range(len(classes.labels)), key=lambda i: natural_key(classes.labels[i]))
    return np.argsort(order)
