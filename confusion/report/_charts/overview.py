"""A picture of a large matrix, ordered so that confused classes sit together."""

import io
import math
from collections import defaultdict, deque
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
_BLUE = (31, 86, 160)
_ORANGE = (176, 58, 14)


@dataclass(frozen=True)
class Overview:
    order: Sequence[Label]
    pixels: Any  # rows, columns and three colours
    caption: str

    @property
    def image(self) -> str:
        from PIL import Image

        side = len(self.pixels)
        enlarged_side = side * (_DRAWN_PIXELS // side)
        picture = Image.fromarray(self.pixels)
        picture = picture.resize((enlarged_side, enlarged_side), Image.Resampling.NEAREST)
        file = io.BytesIO()
        picture.save(file, "PNG")
        return data_uri("image/png", file.getvalue())


def overview(matrix: Matrix, *, transposed: bool) -> Overview:
    order = _confused_together(matrix)
    per_pixel = math.ceil(len(order) / _MOST_PIXELS)
    pixels = _colours(*_largest_shares(matrix, order, per_pixel))
    caption = (
        f"All {plural(len(order), 'class')}, ordered so that confused ones sit together. Right "
        "answers lie on the diagonal, in blue. Errors are orange, and darker where they take more "
        "of their class. Clusters beside the diagonal are families that the model cannot tell "
        "apart."
    )
    if per_pixel > 1:
        caption += f" Each square shows the largest of {per_pixel} × {per_pixel} cells."
    return Overview(order, pixels.swapaxes(0, 1) if transposed else pixels, caption)


def _confused_together(matrix: Matrix) -> list[Label]:
    """The labels in an order that puts confused classes side by side.

    Each class starts as a chain of its own. From the strongest confusion down, the chains of its
    two classes are joined, at the ends that bring those classes closest. Long chains come first.
    """
    chain_of = [deque([i]) for i in range(len(matrix.labels))]
    # A class's place in its chain. It may be negative, so that adding at the start moves no other.
    offset = [0] * len(matrix.labels)
    for anchor, joiner in _pairs_by_strength(matrix):
        if chain_of[anchor] is chain_of[joiner]:
            continue
        if len(chain_of[anchor]) < len(chain_of[joiner]):
            anchor, joiner = joiner, anchor
        long, short = chain_of[anchor], chain_of[joiner]
        anchor_near_start = offset[anchor] - offset[long[0]] < offset[long[-1]] - offset[anchor]
        joiner_near_start = offset[joiner] - offset[short[0]] <= offset[short[-1]] - offset[joiner]
        nearest_end_first = short if joiner_near_start else reversed(short)
        for moved in nearest_end_first:
            if anchor_near_start:
                offset[moved] = offset[long[0]] - 1
                long.appendleft(moved)
            else:
                offset[moved] = offset[long[-1]] + 1
                long.append(moved)
            chain_of[moved] = long
    chains = {id(chain): chain for chain in chain_of}.values()
    return [matrix.labels[i] for chain in sorted(chains, key=len, reverse=True) for i in chain]


def _pairs_by_strength(matrix: Matrix) -> list[tuple[int, int]]:
    """Pairs of class positions, by the sum of the shares of each that are taken for the other."""
    position = matrix.classes.position
    sizes = matrix.totals("actual")
    strength: defaultdict[tuple[int, int], float] = defaultdict(float)
    for (actual, predicted), count in confusions(matrix):
        i, j = position[actual], position[predicted]
        strength[min(i, j), max(i, j)] += count / sizes[actual]
    return sorted(strength, key=strength.__getitem__, reverse=True)


def _largest_shares(matrix: Matrix, order: Sequence[Label], per_pixel: int) -> tuple[Any, Any]:
    """Two square arrays with each pixel's largest share of a class: right answers, and errors."""
    pixel_of = {label: i // per_pixel for i, label in enumerate(order)}
    side = math.ceil(len(order) / per_pixel)
    sizes = matrix.totals("actual")

    def layer(*, right: bool) -> Any:
        cells = [
            (pixel_of[actual], pixel_of[predicted], count / sizes[actual])
            for (actual, predicted), count in matrix.tallies.weights.items()
            if predicted in pixel_of and (actual == predicted) == right
        ]
        rows, columns, shares = np.array(cells).reshape(-1, 3).T
        largest = np.zeros((side, side))
        np.maximum.at(largest, (rows.astype(int), columns.astype(int)), shares)
        return largest

    return layer(right=True), layer(right=False)


def _colours(right: Any, wrong: Any) -> Any:
    """RGB pixels: blue for right answers and orange for errors, darker for larger shares."""
    # Where a pixel holds both, as along the diagonal of a very large matrix, a real confusion wins.
    is_wrong = (wrong > 0) & ((right == 0) | (wrong >= 0.2))
    depth = np.where(is_wrong, np.sqrt(wrong / max(wrong.max(), 0.3)), right)[..., None]
    colour = np.where(is_wrong[..., None], _ORANGE, _BLUE)
    return (255 - depth * (255 - colour)).round().astype(np.uint8)
