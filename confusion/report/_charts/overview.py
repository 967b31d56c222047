"""A picture of a large matrix, ordered so that confused classes sit together."""

import io
import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from confusion._base.labels import Label
from confusion._base.numeric import np
from confusion._base.text import plural
from confusion._counts.matrix import Matrix
from confusion._features.classes.confusions import confusions
from confusion.report._templates import data_uri

_MOST_PIXELS = 200
_DRAWN_PIXELS = 800  # viewers blur a small image when they enlarge it
_RIGHT, _WRONG = (31, 86, 160), (176, 58, 14)


@dataclass(frozen=True)
class Overview:
    order: Sequence[Label]
    pixels: Any  # rows, columns and three colours
    caption: str

    @property
    def image(self) -> str:
        from PIL import Image

        drawn, file = len(self.pixels) * (_DRAWN_PIXELS // len(self.pixels)), io.BytesIO()
        Image.fromarray(self.pixels).resize((drawn, drawn), Image.Resampling.NEAREST).save(
            file, "PNG"
        )
        return data_uri("image/png", file.getvalue())


def confused_together(matrix: Matrix) -> list[Label]:
    """Join chains of classes, strongest confusion first, at the ends that bring the two closest."""
    at = matrix.classes.position
    strength: Counter[tuple[int, int]] = Counter()
    sizes = matrix.totals("actual")
    for (actual, predicted), count in confusions(matrix):
        a, p = at[actual], at[predicted]
        strength[min(a, p), max(a, p)] += count / sizes[actual]  # type: ignore[assignment]
    chains = [deque([i]) for i in range(len(matrix.labels))]
    offset = [0] * len(
        chains
    )  # a class's place in its chain, counted from an origin that stays put
    for (a, b), _ in strength.most_common():
        if chains[a] is chains[b]:
            continue
        if len(chains[a]) < len(chains[b]):
            a, b = b, a
        long, short = chains[a], chains[b]
        at_start = offset[a] - offset[long[0]] < offset[long[-1]] - offset[a]
        b_first = offset[b] - offset[short[0]] <= offset[short[-1]] - offset[b]
        for moved in short if b_first else reversed(short):
            offset[moved] = offset[long[0]] - 1 if at_start else offset[long[-1]] + 1
            (long.appendleft if at_start else long.append)(moved)
            chains[moved] = long
    distinct = sorted({id(chain): chain for chain in chains}.values(), key=len, reverse=True)
    return [matrix.labels[i] for chain in distinct for i in chain]


def overview(matrix: Matrix, *, transposed: bool) -> Overview:
    order = confused_together(matrix)
    per_pixel = math.ceil(len(order) / _MOST_PIXELS)
    at = {label: i // per_pixel for i, label in enumerate(order)}
    side = math.ceil(len(order) / per_pixel)
    right, wrong = np.zeros((side, side)), np.zeros((side, side))
    cells, sizes = matrix.tallies.weights.items(), matrix.totals("actual")
    for layer, is_right in ((right, True), (wrong, False)):
        own = [
            (at[a], at[p], n / sizes[a]) for (a, p), n in cells if p in at and (a == p) == is_right
        ]
        rows, columns, shares = np.array(own).reshape(-1, 3).T
        np.maximum.at(layer, (rows.astype(int), columns.astype(int)), shares)
    # Where a pixel holds both, as along the diagonal of a very large matrix, a real confusion wins.
    is_wrong = (wrong > 0) & ((right == 0) | (wrong >= 0.2))
    depth = np.where(is_wrong, np.sqrt(wrong / max(wrong.max(), 0.3)), right)[..., None]
    colour = np.where(is_wrong[..., None], _WRONG, _RIGHT)
    pixels = (255 - depth * (255 - colour)).round().astype(np.uint8)
    caption = (
        f"All {plural(len(order), 'class')}, ordered so that confused ones sit together. Right "
        "answers lie on the diagonal, in blue. Errors are orange, and darker where they take more "
        "of their class. Clusters beside the diagonal are families that the model cannot tell "
        "apart."
    )
    if per_pixel > 1:
        caption += f" Each square shows the largest of {per_pixel} × {per_pixel} cells."
    return Overview(order, pixels.swapaxes(0, 1) if transposed else pixels, caption)
