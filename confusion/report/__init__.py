"""An evaluation as a report, as tables or as a figure. Rendering fetches nothing."""

from confusion.report._exports.figure import figure
from confusion.report._render import html, markdown, pdf, write

__all__ = ["figure", "html", "markdown", "pdf", "write"]
