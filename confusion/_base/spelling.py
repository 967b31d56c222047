"""When two spellings are one label, and which words mean that there is none."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from decimal import Decimal

from confusion._base.labels import NUMBER, Label, natural_key, spelling_key

# In any case of letters. Among words they may be a class, so there they get a warning.
MISSING_WORDS = ("na", "nan", "null", "n/a", "#n/a", "<na>")
# As spelled. Among words they are ordinary, as "None" is for a diagnosis.
NULL_WORDS = ("None", "\\N")
_DECIMAL_COMMA_ZERO = re.compile(r"([+-]?\d+),00?", re.ASCII)


def cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b").strip())


def with_dot(text: str) -> str:
    return _DECIMAL_COMMA_ZERO.sub(r"\1.0", text) if _DECIMAL_COMMA_ZERO.fullmatch(text) else text


def as_whole(text: str) -> str | None:
    """1.0 and 1.000e+00 are 1, but 01 stays 01."""
    if text.isascii() and text.isdigit():
        return text
    number = with_dot(text)
    if not NUMBER.fullmatch(number) or Decimal(number) != Decimal(number).to_integral_value():
        return None
    if "." not in number and not re.search("[eE][+-]", number):
        return text  # 12E3 is as likely a code as a number
    whole = str(int(Decimal(number)))
    return number.partition(".")[0] if re.match(r"0\d", number) else whole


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
