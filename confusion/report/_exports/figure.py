"""The confusion matrix as a Matplotlib figure, for slides and papers. Matplotlib is an extra."""

import io
import textwrap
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
from confusion.report._sections.matrix import MatrixSection, MatrixView, matrix_section

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# As in report.css.
_COLOURS = {
    "right": ("#ffffff", "#eaf0f9", "#cfddf0", "#a9c1e3", "#7fa3d4", "#2f64aa"),
    "wrong": ("#ffffff", "#fdf3ed", "#f9dfd0", "#f3c4a9", "#eaa37c", "#e0824f"),
    "zero": ("#f7f8fa",),
}
_INK, _MUTED = "#1b2330", "#5b6472"
_TEXT = {"parse_math": False, "usetex": False}  # a label's $ is a dollar
_DPI = 200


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

        return _filled(pyplot.figure(), ev)
    _draw_matrix(ax, matrix_section(ev), ev)
    whole: Figure = ax.figure.figure
    return whole


def to_image(ev: Evaluation, kind: str) -> bytes:
    matplotlib, file = load_matplotlib(), io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "confusion"}):  # so that bytes repeat
        drawn = _filled(matplotlib.figure.Figure(), _as_evaluation(ev))
        drawn.savefig(file, format=kind, dpi=_DPI, metadata={"Date": None} if kind == "svg" else {})
    return file.getvalue()


def _as_evaluation(given: object) -> Evaluation:
    """A bare one, for a matrix: a figure needs no metric."""
    matrix = Matrix.of(given) if isinstance(given, Counts) else getattr(given, "matrix", given)
    if not isinstance(matrix, Matrix):
        raise UsageError(f"figure takes a Matrix or an Evaluation, not a {type(given).__name__}.")
    if not matrix.total:
        raise InputError("There are no rows, and so no matrix to draw.")
    if isinstance(given, Evaluation):
        return given
    return Evaluation(
        rows=RowCounts(matrix.total, matrix.total),
        positive=matrix.classes.positive(None),
        overall=Slice({"matrix": matrix}, metrics=FrozenMap()),
        reading=EvaluationReading(),
        settings=Settings(),
        definitions=FrozenMap(),
        made_with="",
    )


def _filled(drawn: "Figure", ev: Evaluation) -> "Figure":
    section = matrix_section(ev)
    view, (across, down) = section.view, _inches(section.view)
    beside = max(map(_width, _row_names(view))) * _size(view) / 72
    below = max(map(_width, _column_names(view))) * _size(view) / 100 * _is_slanted(view)
    width, height = across * len(view.names) + beside + 0.8, down * len(view.lines) + below + 1.3
    drawn.set_layout_engine("constrained")
    overview_width = 0.85 * height if section.overview else 0
    drawn.set_size_inches(max(width, 4.6) + overview_width, height)
    if section.overview:
        picture, ax = drawn.subplots(1, 2, width_ratios=[0.8 * height, across * len(view.names)])
        picture.imshow(section.overview.pixels, interpolation="none")
        picture.set(xticks=[], yticks=[], xlabel=view.column_axis, ylabel=view.row_axis)
        picture.set_title(f"All {len(ev.labels):,} classes, with confused ones together", size=10)
    else:
        ax = drawn.subplots()
    _draw_matrix(ax, section, ev)
    if ev.settings.title:
        drawn.suptitle(_wrapped(printable(ev.settings.title), 60), weight="bold", **_TEXT)
    return drawn


def _size(view: MatrixView) -> float:
    """Of the type, in points."""
    return 12 if len(view.names) <= 6 else 8.5


def _width(text: str) -> float:
    """In ems."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font, measure = FontProperties(size=10), text_to_path.get_text_width_height_descent
    return max(float(measure(line, font, False)[0]) for line in text.split("\n")) / 10


def _inches(view: MatrixView) -> tuple[float, float]:
    """Of one cell."""
    widest = max((box.count for line in view.lines for box in line.boxes), key=len)
    side = 1.4 if len(view.names) <= 2 else 0.8 if len(view.names) <= 6 else 0.5
    return max(side, (_width(widest) + 1.5) * _size(view) / 72), 0.85 * side


def _row_names(view: MatrixView) -> list[str]:
    return [_wrapped(line.name) for line in view.lines]


def _column_names(view: MatrixView) -> list[str]:
    return [clipped(name, 30) for name in view.names]


def _wrapped(name: str, width: int = 22) -> str:
    return "\n".join(textwrap.wrap(clipped(name, 2 * width), width)) or name


def _is_slanted(view: MatrixView) -> bool:
    return max(map(_width, _column_names(view))) * _size(view) / 72 > 0.9 * _inches(view)[0]


def _draw_matrix(ax: "Axes", section: MatrixSection, ev: Evaluation) -> None:
    from matplotlib.patches import Rectangle

    view, size = section.view, _size(section.view)
    for i, line in enumerate(view.lines):
        for j, box in enumerate(line.boxes):
            kind, depth = box.tone.rstrip("012345"), int(box.tone.lstrip("zerightwon") or 0)
            edge = "#163f77" if kind == "right" else "none"
            shape = (j - 0.47, i - 0.47), 0.94, 0.94
            ax.add_patch(Rectangle(*shape, facecolor=_COLOURS[kind][depth], edgecolor=edge))
            colour = "white" if box.tone == "right5" else _MUTED if box.count == "0" else _INK
            text = "\n".join(filter(None, [box.term, box.count, box.share]))
            ax.text(j, i, text, ha="center", va="center", color=colour, size=size)
    slant: Any = (
        {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if _is_slanted(view) else {}
    )
    columns, rows = _column_names(view), _row_names(view)
    ax.set_xticks(range(len(columns)), columns, size=size, **slant, **_TEXT)
    ax.set_yticks(range(len(rows)), rows, size=size, **_TEXT)
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    ax.set(xlabel=view.column_axis, ylabel=view.row_axis)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    has_shares = any(box.share for line in view.lines for box in line.boxes)
    title = f"Counts, {'and' if has_shares else 'shaded by'} shares of the actual class"
    if section.overview:
        title = f"The most confused classes. {title}"
    ax.set_title(title, size=10)
