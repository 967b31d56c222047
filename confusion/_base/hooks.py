"""The only calls that go against the order of the folders.

A value has methods whose work belongs to a later folder: all markup lives in `report`, and the
stored form in `_store`. Each is found by name when first called, so that nothing heavy loads early.
"""

from pkgutil import resolve_name
from typing import Any


def notebook_html(value: object) -> str:
    html: str = resolve_name("confusion.report._notebook:html")(value)
    return html


def to_json(evaluation: object) -> str:
    text: str = resolve_name("confusion._store.writing:to_json")(evaluation)
    return text


def from_json(text: str | bytes) -> Any:
    return resolve_name("confusion._store.document:from_json")(text)
