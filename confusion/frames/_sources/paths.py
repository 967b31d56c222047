"""From the paths that a user gave to the files to read, and their fingerprints."""

import glob
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import BinaryIO, Self
from urllib.parse import unquote

from confusion._base.errors import InputError
from confusion._base.text import printable, quoted
from confusion._result.counted import Note, Source
from confusion._store.missing import no_such_file

STDIN = "-"
_TABLE_LOGS = ("_delta_log", ".hoodie")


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
    files: dict[object, Path] = {}
    for given in (os.fspath(each) for each in paths):
        for path in _matches(given, base):
            mark = STDIN if given == STDIN else (path.stat().st_dev, path.stat().st_ino)
            if mark in files:
                raise InputError(
                    f"{quoted(str(path))} is named twice, so its rows would count twice."
                )
            files[mark] = path
    if not files:
        raise InputError("There is no file to read. Name one, or - for standard input.")
    return list(files.values())


def _matches(given: str, base: Path) -> Iterator[Path]:
    pattern = os.path.expanduser(given)
    if given == STDIN:
        yield Path(STDIN)
        return
    found = [base / pattern]
    if glob.has_magic(given) and not found[0].exists():
        matched = sorted(base / each for each in glob.glob(pattern, root_dir=base, recursive=True))
        found = [path for path in matched if path.name != "_SUCCESS"]
    if not found:
        raise InputError(f"No file is called, or matches the pattern, {quoted(str(base / given))}.")
    for path in found:
        if not path.exists():
            raise no_such_file(path)
        yield from _parts(path) if path.is_dir() else [path]


def _parts(folder: Path) -> list[Path]:
    if any((folder / log).exists() for log in _TABLE_LOGS):
        raise InputError(
            f"{quoted(str(folder))} is a table with a log, and may hold files of deleted rows. "
            "Open it with its own reader, and pass that frame to confusion.frames."
        )
    # Unlike rglob, this follows links to folders. Writers mark what is not data with . or _.
    found = map(Path, glob.glob("**", root_dir=folder, recursive=True))
    data = (p for p in found if not any(part[0] == "_" and "=" not in part for part in p.parts))
    parts = sorted(folder / path for path in data if (folder / path).is_file())
    parts = [path for path in parts if path.stat().st_size] or parts  # Spark leaves empty parts
    if not parts:
        raise InputError(f"The folder {quoted(str(folder))} holds no files.")
    return parts


def find_inputs(
    paths: Sequence[str | os.PathLike[str]], stack: ExitStack, base: Path = Path()
) -> list[Input]:
    def spooled(stream: BinaryIO) -> Path:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return path

    inputs = []
    for path in expand(paths, base):
        if str(path) == STDIN:
            inputs.append(Input("standard input", spooled(sys.stdin.buffer)))
        elif path.is_file():
            name = path.relative_to(base) if path.is_relative_to(base) else path
            inputs.append(Input(printable(name.as_posix()), path))
        else:  # a pipe
            inputs.append(Input(printable(path), spooled(stack.enter_context(path.open("rb")))))
    return inputs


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
