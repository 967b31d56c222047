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
    """`markup` gives the page with or without contents. A wrong guess costs a second layout."""
    weasyprint = load_weasyprint()
    options = {"pdf_variant": "pdf/ua-1", "presentational_hints": False}

    def layout(contents: bool) -> Any:
        fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"})
        return weasyprint.HTML(string=markup(contents), url_fetcher=fetcher).render(**options)

    with _log_of_weasyprint() as messages, _fixed_font_dates():
        document = layout(likely_long)
        if (len(document.pages) > _PAGES_WITHOUT_CONTENTS) != likely_long:
            document = layout(not likely_long)
        result: bytes = document.write_pdf(**options)
    for text in _warnings(messages, evaluation):
        warnings.warn(text, stacklevel=3)
    return result


@contextmanager
def _log_of_weasyprint() -> Iterator[list[logging.LogRecord]]:
    """Missing glyphs and assets show nowhere else."""
    records: list[logging.LogRecord] = []
    logger = logging.getLogger("weasyprint")

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return False  # and off the terminal

    logger.addFilter(keep)
    try:
        yield records
    finally:
        logger.removeFilter(keep)


@contextmanager
def _fixed_font_dates() -> Iterator[None]:
    """Without harfbuzz-subset, each embedded font would carry the time of day."""
    ours = "SOURCE_DATE_EPOCH" not in os.environ
    os.environ.setdefault("SOURCE_DATE_EPOCH", "0")
    try:
        yield
    finally:
        if ours:
            os.environ.pop("SOURCE_DATE_EPOCH", None)


def _warnings(records: list[logging.LogRecord], ev: Evaluation) -> Iterator[str]:
    errors = (record.getMessage() for record in records if record.levelno >= logging.ERROR)
    yield from (f"The PDF lacks something: {text}" for text in dict.fromkeys(errors))
    unsupported = " ".join(r.getMessage() for r in records if ".notdef" in str(r.msg))
    lacking = {chr(int(code, 16)) for code in re.findall(r"U\+([0-9A-F]{4,6})", unsupported)}
    if not lacking:
        return
    texts = [
        *ev.phrases.names.values(),
        *(key_text(g.key) for g in ev.groups),
        ev.settings.title or "",
    ]
    affected = [text for text in dict.fromkeys(texts) if lacking & set(text)] or sorted(lacking)
    fonts = {_font_for(unicodedata.name(char, "")) for char in lacking}
    yield (
        f"No installed font can draw all of {listing(map(quoted, affected), most=3)}, so the PDF "
        f"shows boxes there. Install {listing(sorted(fonts))}."
    )


def _font_for(character_name: str) -> str:
    if character_name.startswith(_EAST_ASIAN):
        return "Noto Sans CJK (fonts-noto-cjk)"
    return "the Noto fonts (fonts-noto-core, fonts-noto-color-emoji)"
