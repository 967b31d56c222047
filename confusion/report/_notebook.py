"""What values show in a notebook."""

from confusion._counts.display import TextTable
from confusion._result.evaluation import Evaluation
from confusion.report._page import Page
from confusion.report._table import PAPER
from confusion.report._templates import render_template


def html(value: TextTable | Evaluation) -> str:
    """A table as HTML, or an evaluation as its report, cut to the PDF's length.

    The report goes in an iframe, so that its styles do not reach the notebook.
    """
    if isinstance(value, TextTable):
        return render_template("notebook/grid.html", None, grid=value)
    report = render_template("report.html", None, page=Page(value, PAPER), contents=False)
    return render_template("notebook/evaluation.html", None, report=report)
