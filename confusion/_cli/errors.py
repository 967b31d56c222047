"""An error as a few lines for the user."""

from confusion._base.errors import ConfusionError
from confusion._base.text import printable


def explain(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted. No file is left half written."
    if isinstance(error, ConfusionError | OSError):
        return printable(error)
    cause = " ".join(str(error).split())[:300]
    return printable(f"Unexpected {type(error).__name__}: {cause} (CONFUSION_DEBUG=1 shows where).")
