"""WeasyPrint, which is loaded only to make a PDF."""

import io
import logging
import os
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from confusion._base.errors import ConfusionError
from confusion._base.text import listing, quoted
from confusion._counts.groups import key_text
from confusion._result.evaluation import Evaluation

_PAGES_WITHOUT_CONTENTS = 5
_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL")


class NoPangoError(ConfusionError):
    """WeasyPrint's system library is not installed."""


def load_weasyprint() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # it prints its own advice before it raises
            import weasyprint
    except OSError as error:
        raise NoPangoError(
            "PDFs need Pango: `apt install libpango-1.0-0 libpangoft2-1.0-0 "
            "libharfbuzz-subset0`, `dnf install pango` or `brew install pango`."
        ) from error
    return weasyprint


def to_pdf(markup: Callable[[bool], str], evaluation: Evaluation, *, likely_long: bool) -> bytes:
    """Lay out the HTML that `markup` gives, and warn of anything that the PDF lacks.

    `markup` is told whether to include a table of contents, which only a long report has.
    `likely_long` is a guess at that, and a wrong guess costs a second layout.
    """
    weasyprint = load_weasyprint()
    options = {"pdf_variant": "pdf/ua-1", "presentational_hints": False}

    def layout(contents: bool) -> Any:
        fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"})
        return weasyprint.HTML(string=markup(contents), url_fetcher=fetcher).render(**options)

    with _log_of_weasyprint() as messages, _fixed_font_dates():
        document = layout(likely_long)
        is_long = len(document.pages) > _PAGES_WITHOUT_CONTENTS
        if is_long != likely_long:
            document = layout(is_long)
        result: bytes = document.write_pdf(**options)
    for text in _warnings(messages, evaluation):
        warnings.warn(text, stacklevel=3)
    return result


@contextmanager
def _log_of_weasyprint() -> Iterator[list[logging.LogRecord]]:
    """Collect WeasyPrint's log, the only place where it reports missing glyphs and assets."""
    records: list[logging.LogRecord] = []
    logger = logging.getLogger("weasyprint")

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return False  # keeps it off the terminal

    logger.addFilter(keep)
    try:
        yield records
    finally:
        logger.removeFilter(keep)


@contextmanager
def _fixed_font_dates() -> Iterator[None]:
    """Fix the date in embedded fonts, which without harfbuzz-subset is the time of the run."""
    was_unset = "SOURCE_DATE_EPOCH" not in os.environ
    os.environ.setdefault("SOURCE_DATE_EPOCH", "0")
    try:
        yield
    finally:
        if was_unset:
            os.environ.pop("SOURCE_DATE_EPOCH", None)


def _warnings(records: list[logging.LogRecord], ev: Evaluation) -> Iterator[str]:
    errors = (record.getMessage() for record in records if record.levelno >= logging.ERROR)
    for text in dict.fromkeys(errors):
        yield f"The PDF lacks something: {text}"
    if lacking := _characters_without_glyphs(records):
        yield _font_warning(lacking, ev)


def _characters_without_glyphs(records: list[logging.LogRecord]) -> set[str]:
    messages = " ".join(record.getMessage() for record in records if ".notdef" in str(record.msg))
    return {chr(int(code, 16)) for code in re.findall(r"U\+([0-9A-F]{4,6})", messages)}


def _font_warning(lacking: set[str], ev: Evaluation) -> str:
    """A warning that names the user's texts with these characters, and the fonts to install."""
    texts = [
        *ev.phrases.names.values(),
        *(key_text(group.key) for group in ev.groups),
        ev.settings.title or "",
    ]
    affected = [text for text in dict.fromkeys(texts) if lacking & set(text)] or sorted(lacking)
    fonts = {_font_for(unicodedata.name(char, "")) for char in lacking}
    return (
        f"No installed font can draw all of {listing(map(quoted, affected), most=3)}, so the PDF "
        f"shows boxes there. Install {listing(sorted(fonts))}."
    )


def _font_for(character_name: str) -> str:
    if character_name.startswith(_EAST_ASIAN):
        return "Noto Sans CJK (fonts-noto-cjk)"
    return "the Noto fonts (fonts-noto-core, fonts-noto-color-emoji)"
