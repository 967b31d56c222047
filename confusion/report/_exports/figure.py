"""The confusion matrix as a Matplotlib figure, for slides and papers. Matplotlib is an extra."""

import io
import string
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from confusion._base.errors import ConfusionError, InputError, UsageError
from confusion._base.frozen import FrozenMap
from confusion._base.text import clipped, printable
from confusion._counts.counts import Counts
from confusion._counts.matrix import Matrix
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.settings import Settings
from confusion._result.counted import RowCounts
from confusion._result.evaluation import Evaluation
from confusion._result.records import Slice
from confusion.report._sections.matrix import Box, MatrixSection, MatrixView, matrix_section

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# As in report.css.
_COLOURS = {
    "right": ("#ffffff", "#eaf0f9", "#cfddf0", "#a9c1e3", "#7fa3d4", "#2f64aa"),
    "wrong": ("#ffffff", "#fdf3ed", "#f9dfd0", "#f3c4a9", "#eaa37c", "#e0824f"),
    "zero": ("#f7f8fa",),
}
_INK = "#1b2330"
_MUTED = "#5b6472"
_OUTLINE = "#163f77"
_PLAIN_TEXT = {"parse_math": False, "usetex": False}  # so that a $ in a label is not mathematics
_DPI = 200
_POINTS_AN_INCH = 72


class NoMatplotlibError(ConfusionError, ImportError):
    """The extra for figures is not installed."""


def load_matplotlib() -> Any:
    try:
        import matplotlib.figure
    except ImportError as error:
        raise NoMatplotlibError("Figures need Matplotlib: pip install matplotlib") from error
    return matplotlib


def figure(matrix: Matrix | Evaluation, /, ax: "Axes | None" = None) -> "Figure":
    """The matrix as a heat map, with named axes, counts and shares of each actual class.

    Past 20 classes it shows the most confused ones and, unless it is drawn in your `ax`, a picture
    of them all beside that.

    Args:
        matrix: A matrix, or an evaluation.
        ax: Matplotlib axes to draw in. Without them, there is a new figure.

    >>> from confusion import count
    >>> m = count(actual=["cat", "dog", "dog", "dog"], predicted=["dog"] * 4)
    >>> type(figure(m)).__name__
    'Figure'
    """
    load_matplotlib()
    ev = _as_evaluation(matrix)
    if ax is None:
        from matplotlib import pyplot  # so that notebooks and `pyplot.show` know of it

        return _draw_figure(pyplot.figure(), ev)
    _draw_matrix(ax, matrix_section(ev))
    root: Figure = ax.figure.figure  # `ax.figure` may be a subfigure
    return root


def to_image(ev: Evaluation, kind: str) -> bytes:
    """The figure as a file, where `kind` is "png" or "svg"."""
    matplotlib = load_matplotlib()
    file = io.BytesIO()
    # A fixed salt and no date, so that the same evaluation gives the same bytes.
    metadata = {"Date": None} if kind == "svg" else {}
    with matplotlib.rc_context({"svg.hashsalt": "confusion"}):
        fig = _draw_figure(matplotlib.figure.Figure(), _as_evaluation(ev))
        fig.savefig(file, format=kind, dpi=_DPI, metadata=metadata)
    return file.getvalue()


def _as_evaluation(value: object) -> Evaluation:
    """Check that there is a matrix to draw, and wrap a bare one in an evaluation of no metrics."""
    matrix = Matrix.of(value) if isinstance(value, Counts) else getattr(value, "matrix", value)
    if not isinstance(matrix, Matrix):
        raise UsageError(f"figure takes a Matrix or an Evaluation, not a {type(value).__name__}.")
    if not matrix.total:
        raise InputError("There are no rows, and so no matrix to draw.")
    if isinstance(value, Evaluation):
        return value
    return Evaluation(
        rows=RowCounts(matrix.total, matrix.total),
        positive=matrix.classes.positive(None),
        overall=Slice({"matrix": matrix}, metrics=FrozenMap()),
        reading=EvaluationReading(),
        settings=Settings(),
        definitions=FrozenMap(),
        made_with="",
    )


def _draw_figure(fig: "Figure", ev: Evaluation) -> "Figure":
    """Size an empty figure, and draw the matrix, any overview and the title in it."""
    section = matrix_section(ev)
    view = section.view
    cell_width, cell_height = _cell_inches(view)
    names_width, names_height = _names_inches(view)
    grid_width = cell_width * len(view.names)
    width = grid_width + names_width + 0.8
    height = cell_height * len(view.lines) + names_height + 1.3
    overview_width = 0.85 * height if section.overview else 0
    fig.set_layout_engine("constrained")
    fig.set_size_inches(max(width, 4.6) + overview_width, height)
    if section.overview:
        picture, ax = fig.subplots(1, 2, width_ratios=[0.8 * height, grid_width])
        picture.imshow(section.overview.pixels, interpolation="none")
        picture.set(xticks=[], yticks=[], xlabel=view.column_axis, ylabel=view.row_axis)
        picture.set_title(f"All {len(ev.labels):,} classes, with confused ones together", size=10)
    else:
        ax = fig.subplots()
    _draw_matrix(ax, section)
    if ev.settings.title:
        fig.suptitle(_wrapped(printable(ev.settings.title), 60), weight="bold", **_PLAIN_TEXT)
    return fig


def _font_points(view: MatrixView) -> float:
    return 12 if len(view.names) <= 6 else 8.5


def _widest_ems(texts: Iterable[str]) -> float:
    """The width of the widest line among the texts, as a multiple of the font's size."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=10)
    lines = (line for text in texts for line in text.split("\n"))
    sizes = (text_to_path.get_text_width_height_descent(line, font, False) for line in lines)
    return max(float(width) for width, _, _ in sizes) / 10


def _cell_inches(view: MatrixView) -> tuple[float, float]:
    """The width and the height of one cell."""
    if len(view.names) <= 2:
        side = 1.4
    elif len(view.names) <= 6:
        side = 0.8
    else:
        side = 0.5
    longest_count = max((box.count for line in view.lines for box in line.boxes), key=len)
    count_width = (_widest_ems([longest_count]) + 1.5) * _font_points(view) / _POINTS_AN_INCH
    return max(side, count_width), 0.85 * side


def _names_inches(view: MatrixView) -> tuple[float, float]:
    """The width that the rows' names take, and the extra height for slanted columns' names."""
    width = _widest_ems(_row_names(view)) * _font_points(view) / _POINTS_AN_INCH
    if not _is_slanted(view):
        return width, 0
    # At 45 degrees, about 100 points of text take an inch of height.
    return width, _widest_ems(_column_names(view)) * _font_points(view) / 100


def _row_names(view: MatrixView) -> list[str]:
    return [_wrapped(line.name) for line in view.lines]


def _column_names(view: MatrixView) -> list[str]:
    return [clipped(name, 30) for name in view.names]


def _wrapped(name: str, width: int = 22) -> str:
    return "\n".join(textwrap.wrap(clipped(name, 2 * width), width)) or name


def _is_slanted(view: MatrixView) -> bool:
    """Whether the columns' names are too wide to be written level."""
    name_width = _widest_ems(_column_names(view)) * _font_points(view) / _POINTS_AN_INCH
    cell_width, _ = _cell_inches(view)
    return name_width > 0.9 * cell_width


def _draw_matrix(ax: "Axes", section: MatrixSection) -> None:
    view = section.view
    for row, line in enumerate(view.lines):
        for column, box in enumerate(line.boxes):
            _draw_box(ax, box, row, column, _font_points(view))
    _label_axes(ax, view)
    has_shares = any(box.share for line in view.lines for box in line.boxes)
    title = f"Counts, {'and' if has_shares else 'shaded by'} shares of the actual class"
    if section.overview:
        title = f"The most confused classes. {title}"
    ax.set_title(title, size=10)


def _draw_box(ax: "Axes", box: Box, row: int, column: int, font_points: float) -> None:
    from matplotlib.patches import Rectangle

    palette = box.tone.rstrip(string.digits)  # a tone is such as "wrong3", or "zero"
    depth = int(box.tone.removeprefix(palette) or 0)
    fill = _COLOURS[palette][depth]
    edge = _OUTLINE if palette == "right" else "none"
    ax.add_patch(Rectangle((column - 0.47, row - 0.47), 0.94, 0.94, facecolor=fill, edgecolor=edge))
    if box.tone == "right5":
        colour = "white"
    elif box.count == "0":
        colour = _MUTED
    else:
        colour = _INK
    text = "\n".join(part for part in (box.term, box.count, box.share) if part)
    ax.text(column, row, text, ha="center", va="center", color=colour, size=font_points)


def _label_axes(ax: "Axes", view: MatrixView) -> None:
    size = _font_points(view)
    slant: dict[str, Any] = {}
    if _is_slanted(view):
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    columns, rows = _column_names(view), _row_names(view)
    ax.set_xticks(range(len(columns)), columns, size=size, **slant, **_PLAIN_TEXT)
    ax.set_yticks(range(len(rows)), rows, size=size, **_PLAIN_TEXT)
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    ax.set(xlabel=view.column_axis, ylabel=view.row_axis)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
