"""The errors that we raise on purpose. Each says the cause and, where there is one, the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

from confusion._base.text import listing, quoted


class ConfusionError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(ConfusionError, ValueError):
    """The data or a setting cannot be used as given."""


class UsageError(ConfusionError, TypeError):
    """A function was called with the wrong kind of value."""


class MissingKeyError(ConfusionError, KeyError):
    """A mapping has no such key."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the message in quotes


def suggestion(wanted: object, known: Iterable[object]) -> str:
    """The sentence after "there is no such thing": the near matches, else what there is."""
    by_text = {str(choice).casefold(): choice for choice in known}
    near = get_close_matches(str(wanted).casefold(), by_text, n=3)
    if near:
        return f"Did you mean {' or '.join(quoted(by_text[text]) for text in near)}?"
    if not by_text:
        return "There are none."
    return f"Choose from {listing(map(quoted, by_text.values()), most=12)}."
