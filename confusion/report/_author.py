"""The author's own Markdown. It may shape text, but not run, fetch or link to anything."""

import re
from typing import TYPE_CHECKING

from confusion._base.text import printable
from confusion.report._escaping import Verbatim

if TYPE_CHECKING:
    from markupsafe import Markup

_FIRST_LEVEL = 3  # under the report's title, and the heading of the author's part


def _without_controls(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs(4).splitlines()))


def as_html(text: str | None) -> "Markup":
    from markdown_it import MarkdownIt
    from markupsafe import Markup

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["image", "link", "autolink", "reference"])
    tokens = parser.parse(_without_controls(text or ""))
    # A tagged PDF may not skip a level of heading, so each is put just under those still open.
    open_headings: list[str] = []
    for token in tokens:
        if token.type == "heading_open":
            open_headings = [*(tag for tag in open_headings if tag < token.tag), token.tag]
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(_FIRST_LEVEL + len(open_headings) - 1, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def as_quoted_markdown(text: str | None) -> Verbatim:
    """A block quote, in which nothing starts a tag, a link or an image."""
    inert = re.sub(r"\\*([<\[@])", r"\\\1", _without_controls(text or "").strip())
    return Verbatim("\n".join(f"> {line}".rstrip() for line in inert.splitlines()))
