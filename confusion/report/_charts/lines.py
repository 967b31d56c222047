"""Line charts, as coordinates. Their words stay in HTML, where any script is shaped rightly."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Xy = tuple[float, float]
LEFT, RIGHT, TOP = 38, 292, 8


@dataclass(frozen=True)
class Frame:
    """Maps data to a drawing 300 wide, whose plot is `height` tall."""

    xs: Xy
    ys: Xy
    height: int

    def place(self, x: float, y: float) -> Xy:
        across = (x - self.xs[0]) / (self.xs[1] - self.xs[0])
        up = min(max((y - self.ys[0]) / (self.ys[1] - self.ys[0]), 0), 1)
        return round(LEFT + across * (RIGHT - LEFT), 1), round(TOP + (1 - up) * self.height, 1)

    def line(self, points: Iterable[Xy]) -> str:
        """As SVG lists points, less those too close to their last to be seen."""
        placed = [self.place(*point) for point in points]
        kept = placed[:1]
        for i, (x, y) in enumerate(placed[1:], 2):
            if abs(x - kept[-1][0]) + abs(y - kept[-1][1]) >= 0.8 or i == len(placed):
                kept.append((x, y))
        return " ".join(f"{x:g},{y:g}" for x, y in kept)

    def x_ticks(self, ticks: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
        return [(self.place(x, 0)[0], text) for x, text in ticks]

    def y_ticks(self, ticks: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
        return [(self.place(self.xs[0], y)[1], text) for y, text in ticks]


@dataclass(frozen=True, kw_only=True)
class Chart:
    """`guides` are dashed lines to compare with. `crosses` mark failed checks, or shifts."""

    title: str
    caption: str
    frame: Frame
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]
    lines: Sequence[str]
    bands: Sequence[str] = ()
    guides: Sequence[str] = ()
    dots: Sequence[Xy] = ()
    rings: Sequence[Xy] = ()
    crosses: Sequence[Xy] = ()

    @property
    def box(self) -> dict[str, int]:
        bottom = TOP + self.frame.height
        return {"left": LEFT, "right": RIGHT, "bottom": bottom, "height": bottom + 18}
