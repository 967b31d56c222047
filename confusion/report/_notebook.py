"""What values show in a notebook."""

from confusion._audit.evaluation import Evaluation
from confusion._counts.display import Grid
from confusion.report._templates import render_template
from confusion.report._views.page import Page
from confusion.report._views.table import PAPER


def grid_html(grid: Grid) -> str:
    return render_template("notebook/grid.html", None, grid=grid)


def evaluation_html(evaluation: Evaluation) -> str:
    """The report at the length of the PDF, in a frame that keeps its styles from the notebook's."""
    report = render_template("report.html", None, page=Page(evaluation, PAPER), contents=False)
    return render_template("notebook/evaluation.html", None, report=report)
