"""What holds for any service: it answers in time, and no secret leaves in its errors."""

import os
import re
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar
from urllib.parse import unquote

from confusion._base.errors import InputError
from confusion._base.text import clipped, printable

T = TypeVar("T")
PATIENCE = 20  # seconds for a service's first answer
HIDDEN = "***"
_SECRET_NAMES = re.compile(r"(?i)secret|token|passw|pwd|credential|connection_string|_key|\bsig\b")
_SHORTEST_SECRET = 6  # a shorter value in the environment is a switch, such as 1 or false


class ServiceError(InputError):
    """A service did not do what it was asked. That says nothing about the data in it."""


def in_time(call: Callable[[], T]) -> T:
    """What `call` gives, or a TimeoutError. Clients retry for minutes, each in its own way."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    worker = Thread(target=work, daemon=True)
    worker.start()
    worker.join(PATIENCE)
    if not outcome.done():
        raise TimeoutError(f"there was no answer in {PATIENCE} seconds")
    return outcome.result()


def without_secrets(url: str) -> str:
    """A URL without its user, its password and its parameters.

    >>> without_secrets("postgres://ann:s3/cr@t@db:5432/sales?password=x")
    'postgres://db:5432/sales'
    """
    scheme, _, rest = url.partition("://")
    before_parameters = re.sub(r"(?s)[?;]\w+=.*", "", rest)
    if "@" in rest and "@" not in before_parameters and ":" in before_parameters:
        return f"{scheme}://{HIDDEN}"  # either the parameters or the password may hold the @
    return f"{scheme}://{before_parameters.rpartition('@')[2]}"


def cause_of(error: BaseException, url: str = "") -> str:
    """A library's error on one line, without the secrets of `url` or of the environment."""
    text = " ".join(str(error).split()) or type(error).__name__
    for secret in sorted(_secrets(url), key=len, reverse=True):
        is_short = len(secret) < _SHORTEST_SECRET
        text = re.sub(rf"\b{re.escape(secret)}\b" if is_short else re.escape(secret), HIDDEN, text)
    text = re.sub(r"(://\S+?)\?\S+", r"\1", text)  # a signed URL
    return printable(clipped(text, 400)).rstrip(".")


def _secrets(url: str) -> set[str]:
    of_environment = {
        value
        for name, value in os.environ.items()
        if _SECRET_NAMES.search(name) and len(value) >= _SHORTEST_SECRET
    }
    password = url.partition("://")[2].rpartition("@")[0].partition(":")[2]
    parameters = re.findall(r"[?&;](\w+)=([^&;]*)", url)
    in_url = [password, *(value for name, value in parameters if _SECRET_NAMES.search(name))]
    # A parser cuts a password at a character that was not escaped, and quotes the pieces.
    pieces = re.split(r"[/?#@:]", password)
    return {*of_environment, *in_url, *map(unquote, in_url), *pieces} - {""}


def missing_extra(what: str, extra: str) -> InputError:
    return InputError(f"{what} needs more packages. Run: pip install 'confusion-audit[{extra}]'")
