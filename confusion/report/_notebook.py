"""What values show in a notebook."""

from confusion._counts.display import TextTable
from confusion._result.evaluation import Evaluation
from confusion.report._page import Page
from confusion.report._table import PAPER
from confusion.report._templates import render_template


def html(value: TextTable | Evaluation) -> str:
    """A table; or the report at the PDF's length, in a frame that keeps its styles to itself."""
    if isinstance(value, TextTable):
        return render_template("notebook/grid.html", None, grid=value)
    report = render_template("report.html", None, page=Page(value, PAPER), contents=False)
    return render_template("notebook/evaluation.html", None, report=report)
