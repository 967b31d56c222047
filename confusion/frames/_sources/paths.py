"""From the paths that a user gave to the files to read, and their fingerprints."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import BinaryIO, Self
from urllib.parse import unquote

from confusion._base.errors import InputError
from confusion._base.text import printable, quoted
from confusion._result.counted import Note, Source
from confusion.frames._sources.folders import files_of, table_log_warnings, unread_warnings

STDIN = "-"


@dataclass(frozen=True)
class Input:
    """A file that can be read more than once. `name` is what to call it."""

    name: str
    path: Path

    @property
    def partitions(self) -> Mapping[str, str | None]:
        """The columns that its folders stand for, as in site=north/part-0.parquet."""
        pairs = (part.split("=", 1) for part in Path(self.name).parent.parts if "=" in part)
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, value in pairs
        }


def expand(paths: Sequence[str | os.PathLike[str]], base: Path) -> list[Path]:
    """The files that paths, folders and patterns name. An existing path is never a pattern."""
    return _search(paths, base)[0]


def _search(paths: Sequence[str | os.PathLike[str]], base: Path) -> tuple[list[Path], list[Note]]:
    files: dict[object, Path] = {}
    skipped: list[Path] = []
    for given in (os.fspath(each) for each in paths):
        for path in [Path(STDIN)] if given == STDIN else files_of(given, base, skipped):
            mark = STDIN if given == STDIN else (path.stat().st_dev, path.stat().st_ino)
            if mark in files:
                raise InputError(
                    f"{quoted(str(path))} is named twice, so its rows would count twice."
                )
            files[mark] = path
    if not files:
        raise InputError("There is no file to read. Name one, or - for standard input.")
    found = [path for mark, path in files.items() if mark != STDIN]
    is_one_by_name = found == [base / os.path.expanduser(paths[0])]
    warnings = [*table_log_warnings(found, is_one_by_name), *unread_warnings(found, skipped, base)]
    return list(files.values()), [Note(text, warning=True) for text in warnings]


def find_inputs(
    paths: Sequence[str | os.PathLike[str]], stack: ExitStack, base: Path = Path()
) -> tuple[list[Input], list[Note]]:
    def spooled(stream: BinaryIO) -> Path:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return path

    files, notes = _search(paths, base)
    inputs = []
    for path in files:
        if str(path) == STDIN:
            inputs.append(Input("standard input", spooled(sys.stdin.buffer)))
        elif path.is_file():
            name = path.relative_to(base) if path.is_relative_to(base) else path
            inputs.append(Input(printable(name.as_posix()), path))
        else:  # a pipe
            inputs.append(Input(printable(path), spooled(stack.enter_context(path.open("rb")))))
    return inputs, notes


@contextmanager
def unchanged(inputs: Sequence[Input]) -> Iterator[Callable[[], None]]:
    """Raises at its end if a file was written to meanwhile, and gives a way to check sooner.

    A file is read more than once, so its figures and its SHA-256 could be of different versions.
    """
    states = [_state(source.path) for source in inputs]

    def check() -> None:
        for source, state in zip(inputs, states, strict=True):
            if _state(source.path) != state:
                raise InputError(
                    f"{quoted(source.name)} changed while it was being read. Run again once the "
                    "export has finished."
                )

    try:
        yield check
    except Exception:
        check()  # a change is the likelier cause of whatever went wrong
        raise
    check()


def _state(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Hasher:
    """Takes the files' SHA-256 in a second thread, while they are being counted."""

    def __init__(self, inputs: Sequence[Input]) -> None:
        self._inputs, self._stop, self._pool = inputs, Event(), ThreadPoolExecutor(1)
        self._digests = self._pool.map(self._digest, inputs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)

    def _digest(self, each: Input) -> str:
        digest = hashlib.sha256()
        with each.path.open("rb") as file:
            while not self._stop.is_set() and (block := file.read(1 << 22)):
                digest.update(block)
        return digest.hexdigest()

    def sources(self, rows: Sequence[int]) -> tuple[list[Source], list[Note]]:
        sources = list(map(Source, (each.name for each in self._inputs), self._digests, rows))
        first: dict[str, Input] = {}
        notes = [
            Note(
                f"{quoted(source.name)} has the same bytes as {quoted(twin.name)}. Both are "
                "counted.",
                warning=True,
            )
            for each, source in zip(self._inputs, sources, strict=True)
            if source.rows
            and (twin := first.setdefault(source.sha256, each)) is not each
            and twin.partitions == each.partitions
        ]
        return sources, notes[:5]
