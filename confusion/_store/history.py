"""Stored results on disk, and a history: a folder with one of them for each date."""

import datetime
import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import TypeVar

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._base.text import listing, printable, quoted
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.signature import signature
from confusion._rules.runs import Run
from confusion._store.document import Head, NewerVersionError, read_head
from confusion._store.missing import names_in, no_such_file
from confusion._store.places import Place, Remote
from confusion._store.services import ServiceError

T = TypeVar("T")
REPLACED = "replaced"  # the folder, within a history, of results whose date was run again
_RECENT_DAYS = 70
_DATED = re.compile(r"\d{4}-\d\d-\d\d\.json")
_NUMBERED = re.compile(r"\d{4}-\d\d-\d\d\.\d+\.json")


def read_result(path: Place) -> Evaluation:
    return _read(path, Evaluation.from_json)


def _read(path: Place, decode: Callable[[bytes], T]) -> T:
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


def history_path(folder: Place, date: datetime.date) -> Place:
    return folder / f"{date}.json"


@dataclass(frozen=True)
class History:
    """Every stored run, oldest first, with only its head read.

    `damaged` has the error of each file that cannot be read, by its date as text. `valid_answers`
    are the classes of the runs that told valid answers from invalid ones.
    """

    folder: Place
    runs: Sequence[Run]
    damaged: Mapping[str, InputError]
    valid_answers: Sequence[Label]
    notes: Sequence[Note]

    def refuse_damage(self, but_on: datetime.date | None = None) -> None:
        """A damaged file is an error, unless its date is about to be run again."""
        errors = [error for date, error in self.damaged.items() if date != str(but_on)]
        if errors:
            raise errors[0]

    def result_on(self, date: datetime.date) -> Evaluation | None:
        """The stored result of a date, if there is one that opens."""
        with suppress(InputError):
            return next((run.evaluation for run in self.runs if run.date == date), None)
        return None

    def with_stored(self, date: datetime.date) -> "History":
        """This history with the result that has just been written for `date`."""
        path = history_path(self.folder, date)
        others = [run for run in self.runs if run.date != date]
        # A copy forgets its loaded result, so that a long backfill holds only the recent ones.
        others = [replace(run) if (date - run.date).days > _RECENT_DAYS else run for run in others]
        runs = [*others, _as_run(path, _read(path, read_head))]
        damaged = {day: error for day, error in self.damaged.items() if day != str(date)}
        return replace(self, runs=sorted(runs, key=lambda run: run.date), damaged=damaged)


def read_history(folder: Place) -> History:
    names = names_in(folder) if folder.exists() else []
    json_names = [name for name in names if name.endswith(".json") and not name.startswith(".")]
    dated_paths = [folder / name for name in json_names if _DATED.fullmatch(name)]
    stray_names = [name for name in json_names if not _DATED.fullmatch(name)]
    runs = []
    damaged = {}
    valid_answers: dict[Label, None] = {}  # a set that keeps its order
    for path in dated_paths:
        try:
            head = _read(path, read_head)
            runs.append(_as_run(path, head))
        except (NewerVersionError, ServiceError):
            raise
        except InputError as error:
            damaged[path.stem] = error
        else:
            if head.reading.invalid:
                valid_answers |= dict.fromkeys(head.labels)
    notes = []
    if stray_names:
        stray = listing(map(quoted, stray_names))
        text = f"Left out of the history, for not being named by a date: {stray}."
        notes.append(Note(text, warning=True))
    return History(folder, runs, damaged, list(valid_answers), notes)


def _as_run(path: Place, head: Head) -> Run:
    date = head.settings.as_of
    if date is None or str(date) != path.stem:
        raise InputError(
            f"{printable(path)} holds the result of {date}. Rename it, or move it away."
        )
    return Run.headed(head, signature(head.reading, head.positive), partial(read_result, path))


def keep_replaced(path: Place, new_content: bytes) -> None:
    """Copies a stored result to replaced/DATE.N.json, unless it is about to be written as it is."""
    if not path.exists():
        return
    content = path.read_bytes()
    if content == new_content:
        return
    folder = path.parent / REPLACED
    copies = (folder / f"{path.stem}.{number}.json" for number in count(1))
    if isinstance(folder, Remote):
        next(copy for copy in copies if not copy.exists()).write_bytes(content)
        return
    folder.mkdir(exist_ok=True)
    for copy in copies:
        with suppress(FileExistsError), open(str(copy), "xb") as file:
            shutil.copymode(str(path), str(copy))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            return


def was_replaced(path: Place) -> bool:
    return path.parent.name == REPLACED and bool(_NUMBERED.fullmatch(path.name))


def latest_results(places: Sequence[Place]) -> dict[str, Place]:
    """Each result under a short name of its own. A history's folder stands for its latest run."""
    paths = []
    for place in places:
        if not place.is_dir():
            paths.append(place)
            continue
        dates = sorted(name for name in names_in(place) if _DATED.fullmatch(name))
        if not dates:
            raise InputError(
                f"The folder {quoted(str(place))} is no history: it has no result that is named "
                "by a date."
            )
        paths.append(place / dates[-1])
    parts = [
        str(place.resolve()).removesuffix(".json").replace(os.sep, "/").split("/")
        for place in places
    ]
    if len(set(map(tuple, parts))) < len(parts):
        raise InputError(
            "The same result is named twice. For two models on the same rows, use --baseline."
        )
    while len({names[-1] for names in parts}) == 1 < len(parts):  # as when all are called history
        parts = [names[:-1] or [""] for names in parts]
    depth = next(n for n in count(1) if len({tuple(names[-n:]) for names in parts}) == len(parts))
    return {"/".join(names[-depth:]): path for names, path in zip(parts, paths, strict=True)}
