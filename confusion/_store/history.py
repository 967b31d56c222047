"""Stored results on disk, and a history: a folder with one of them for each date."""

import datetime
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from confusion._base.errors import InputError
from confusion._base.text import listing, printable, quoted
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.likeness import signature
from confusion._rules.runs import Run
from confusion._store.document import NewerVersionError, read_head
from confusion._store.missing import names_in, no_such_file

T = TypeVar("T")
_DATED = re.compile(r"\d{4}-\d\d-\d\d\.json")


def read_result(path: Path) -> Evaluation:
    return _read(path, Evaluation.from_json)


def _read(path: Path, decode: Callable[[bytes], T]) -> T:
    if not path.exists():
        raise no_such_file(path)
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {quoted(str(path))}: {error.strerror}.") from error
    except RecursionError:
        raise InputError(f"{printable(path)} is nested too deeply to be a result.") from None
    except InputError as error:
        raise type(error)(f"{printable(path)}: {error}") from error


def history_path(folder: Path, date: datetime.date) -> Path:
    return folder / f"{date}.json"


def read_history(
    folder: Path, replacing: datetime.date | None = None
) -> tuple[list[Run], list[Note]]:
    """Every stored run, oldest first, with only its head read; and a note on any stray file.

    A damaged file is an error, unless it is the one about to be replaced.
    """
    names = names_in(folder) if folder.exists() else []
    found = [folder / name for name in names if name.endswith(".json") and name[0] != "."]
    runs = []
    for path in (path for path in found if _DATED.fullmatch(path.name)):
        try:
            runs.append(_run(path))
        except InputError as error:
            if isinstance(error, NewerVersionError) or path.stem != str(replacing):
                raise
    stray = listing(quoted(path.name) for path in found if not _DATED.fullmatch(path.name))
    note = Note(f"Left out of the history, for not being named by a date: {stray}.", warning=True)
    return runs, [note] if stray else []


def _run(path: Path) -> Run:
    head = _read(path, read_head)
    date = head.settings.as_of
    if date is None or str(date) != path.stem:
        raise InputError(
            f"{printable(path)} holds the result of {date}. Rename it, or move it away."
        )
    own = signature(head.reading, head.positive)
    return Run.headed(head, own, partial(read_result, path))
