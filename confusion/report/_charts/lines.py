"""Line charts, as coordinates. Their words stay in HTML, where any script is shaped rightly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from confusion._base.text import percent

Xy = tuple[float, float]
LEFT, RIGHT, TOP = 38, 292, 8  # the plot's edges in the drawing
_LEAST_VISIBLE_STEP = 0.8


@dataclass(frozen=True)
class Frame:
    """Maps data to a drawing 300 wide, whose plot is `height` tall."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    height: int

    def place(self, x: float, y: float) -> Xy:
        x_min, x_max = self.x_range
        y_min, y_max = self.y_range
        across = (x - x_min) / (x_max - x_min)
        up = min(max((y - y_min) / (y_max - y_min), 0), 1)
        return round(LEFT + across * (RIGHT - LEFT), 1), round(TOP + (1 - up) * self.height, 1)

    def line(self, points: Iterable[Xy]) -> str:
        """An SVG `points` attribute. It skips inner points too close to the last one to be seen."""
        placed = [self.place(*point) for point in points]
        if not placed:
            return ""
        visible = [placed[0]]
        for x, y in placed[1:-1]:
            last_x, last_y = visible[-1]
            if abs(x - last_x) + abs(y - last_y) >= _LEAST_VISIBLE_STEP:
                visible.append((x, y))
        if len(placed) > 1:
            visible.append(placed[-1])
        return " ".join(f"{x:g},{y:g}" for x, y in visible)

    def x_ticks(self, ticks: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
        return [(self.place(x, 0)[0], text) for x, text in ticks]

    def y_ticks(self, ticks: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
        return [(self.place(self.x_range[0], y)[1], text) for y, text in ticks]


# For charts of one share against another.
UNIT_FRAME = Frame((0, 1), (0, 1), 190)
QUARTER_TICKS = [(share, percent(share, 0)) for share in (0, 0.25, 0.5, 0.75, 1)]


class Curve(NamedTuple):
    """One of several lines in a chart, which a legend names."""

    name: str
    points: str


@dataclass(frozen=True, kw_only=True)
class Chart:
    """`guides` are dashed lines to compare with. `crosses` mark failed checks, or shifts."""

    title: str
    caption: str
    frame: Frame
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]
    lines: Sequence[str] = ()
    curves: Sequence[Curve] = ()
    bands: Sequence[str] = ()
    guides: Sequence[str] = ()
    dots: Sequence[Xy] = ()
    rings: Sequence[Xy] = ()
    crosses: Sequence[Xy] = ()

    @property
    def box(self) -> dict[str, int]:
        bottom = TOP + self.frame.height
        return {"left": LEFT, "right": RIGHT, "bottom": bottom, "height": bottom + 18}
