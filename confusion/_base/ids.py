"""Ids as the same text, and the same number, on every engine and every day."""

from hashlib import blake2b


def id_text(value: object) -> str:
    """An id as text, in which 7, 7.0 and " 7 " are the same."""
    text = value.hex() if isinstance(value, bytes) else str(value).strip()
    whole = text.removesuffix(".0")  # pandas makes floats of whole numbers with a gap
    return whole if whole.removeprefix("-").isdigit() else text


def stable_hash(text: str) -> int:
    """A 56-bit hash of the text. Stored results depend on it, so it must never change."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())
