"""When two spellings are one label, and which words mean that there is none."""

import unicodedata
from collections.abc import Collection, Sequence

from confusion._base.labels import Label, natural_key, spelling_key
from confusion._base.numerals import as_whole

# In any case of letters. Among words they may be a class, so there they get a warning.
MISSING_WORDS = ("na", "nan", "null", "n/a", "#n/a", "<na>")
# As spelled. Among words they are ordinary, as "None" is for a diagnosis.
NULL_WORDS = ("None", "\\N")


def cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b").strip())


def twin_key(label: Label) -> str:
    """Wider than `spelling_key`: also 1.0, a final full stop, full-width and invisible letters."""
    text = unicodedata.normalize("NFKC", str(label))
    if not text.isprintable():
        text = "".join(char for char in text if char.isprintable() or char.isspace())
    return spelling_key(as_whole(text) or text.removesuffix(".") or text)


def respelled(results: Sequence[Collection[Label]]) -> tuple[Label, Label] | None:
    """Two spellings of one label that no single result holds side by side, if there are such."""
    first: dict[str, Label] = {}
    for label in sorted(set().union(*results), key=natural_key):
        twin = first.setdefault(spelling_key(label), label)
        if twin != label and not any(twin in each and label in each for each in results):
            return twin, label
    return None
