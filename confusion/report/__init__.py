"""An evaluation as HTML, PDF, Markdown or JUnit XML. Rendering fetches nothing."""

from confusion.report._render import html, markdown, pdf, write

__all__ = ["html", "markdown", "pdf", "write"]
