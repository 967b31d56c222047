"""When two spellings are one label, and which words mean that there is none."""

import unicodedata
from collections.abc import Collection, Sequence

from confusion._base.labels import Label, natural_key, spelling_key
from confusion._base.numerals import as_whole

# These mean missing in upper or lower case. In a column of words they may be a class instead, so
# there they get a warning.
MISSING_WORDS = ("na", "nan", "null", "n/a", "#n/a", "<na>")
# These mean missing only in this exact spelling, and not in a column of words: "None" is an
# ordinary diagnosis.
NULL_WORDS = ("None", "\\N")


def cleaned(text: str) -> str:
    """The text without spaces or invisible marks at its ends, and with its accents composed."""
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b").strip())


def twin_key(label: Label) -> str:
    """A key that near-identical labels share.

    Beyond `spelling_key`, it ignores the decimals of 1.0, a final full stop, the full-width forms
    of letters, and invisible characters.
    """
    text = unicodedata.normalize("NFKC", str(label))
    if not text.isprintable():
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return spelling_key(as_whole(text) or text.removesuffix(".") or text)


def respelled(results: Sequence[Collection[Label]]) -> tuple[Label, Label] | None:
    """Two spellings of one label that no single result holds side by side, if there are such."""
    first_spelling: dict[str, Label] = {}
    for label in sorted(set().union(*results), key=natural_key):
        twin = first_spelling.setdefault(spelling_key(label), label)
        if twin != label and not any(twin in labels and label in labels for labels in results):
            return twin, label
    return None
