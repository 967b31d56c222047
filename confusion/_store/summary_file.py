"""The author's summary, which is given as a file or as its text."""

import os
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._store.missing import no_such_file

_MOST_CHARACTERS = 100_000


def summary_text(summary: object) -> str | None:
    """A path, or one line that ends in .md, names a file. Any other text is the Markdown itself."""
    names_a_file = isinstance(summary, os.PathLike) or (
        isinstance(summary, str) and summary.casefold().endswith(".md") and "\n" not in summary
    )
    text = _read(Path(str(summary)).expanduser()) if names_a_file else summary
    if text is not None and len(str(text)) > _MOST_CHARACTERS:
        raise InputError(f"A summary may have up to {_MOST_CHARACTERS:,} characters.")
    return None if text is None else str(text)


def _read(path: Path) -> str:
    if not path.is_file():
        raise no_such_file(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(_MOST_CHARACTERS + 1).rstrip() + "\n"
    except UnicodeDecodeError:
        raise InputError(
            f"The summary {quoted(str(path))} is not text in UTF-8. Save it as that."
        ) from None
