"""From the paths that a user gave to the files to read, and their fingerprints."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event
from typing import BinaryIO, Self
from urllib.parse import unquote

from confusion._base.errors import InputError
from confusion._base.text import printable, quoted
from confusion._result.counted import Note, Source
from confusion._store.places import Place, Remote, place_of
from confusion.frames._sources.buckets import Mirror
from confusion.frames._sources.folders import files_of, table_log_warnings, unread_warnings

STDIN = "-"
_MOST_COPY_WARNINGS = 5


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


def expand(paths: Sequence[str | os.PathLike[str]], base: Path) -> list[Place]:
    """The files that paths, folders and patterns name. An existing path is never a pattern."""
    with ExitStack() as stack:
        mirror = Mirror(stack)
        files, _ = _search_anywhere(paths, base, mirror)
        return [mirror.origin(path) or path for path in files]


def _search_anywhere(
    paths: Sequence[str | os.PathLike[str]], base: Path, mirror: Mirror
) -> tuple[list[Path], list[Note]]:
    """As `_search`, with stand-ins in the mirror for what is in a bucket."""
    local = []
    for name in paths:
        place = place_of(name) if "://" in os.fspath(name) else None
        local.append(mirror.stand_in_for(place) if isinstance(place, Remote) else name)
    try:
        files, notes = _search(local, base)
    except InputError as error:
        raise InputError(mirror.as_urls(str(error))) from None
    return files, [replace(note, text=mirror.as_urls(note.text)) for note in notes]


def _search(paths: Sequence[str | os.PathLike[str]], base: Path) -> tuple[list[Path], list[Note]]:
    """The files to read, and warnings about them. Raises if a file is named twice."""
    files: dict[object, Path] = {}  # by device and inode, so that a link is the same file
    skipped: list[Path] = []

    def add(identity: object, path: Path) -> None:
        if identity in files:
            raise InputError(f"{quoted(str(path))} is named twice, so its rows would count twice.")
        files[identity] = path

    for path_like in paths:
        name = os.fspath(path_like)
        if name == STDIN:
            add(STDIN, Path(STDIN))
            continue
        for path in files_of(name, base, skipped):
            status = path.stat()
            add((status.st_dev, status.st_ino), path)
    if not files:
        raise InputError("There is no file to read. Name one, or - for standard input.")
    on_disk = [path for identity, path in files.items() if identity != STDIN]
    is_one_by_name = on_disk == [base / os.path.expanduser(paths[0])]
    warnings = [
        *table_log_warnings(on_disk, is_one_by_name),
        *unread_warnings(on_disk, skipped, base),
    ]
    return list(files.values()), [Note(text, warning=True) for text in warnings]


def find_inputs(
    paths: Sequence[str | os.PathLike[str]], stack: ExitStack, base: Path = Path()
) -> tuple[list[Input], list[Note]]:
    """The files to read, and warnings. Copies of pipes and of objects last as long as `stack`."""

    def spooled(stream: BinaryIO) -> Path:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "input"
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return path

    mirror = Mirror(stack)
    files, notes = _search_anywhere(paths, base, mirror)
    inputs = []
    for path in files:
        if remote := mirror.origin(path):
            mirror.fetch(path)
            inputs.append(Input(printable(remote), path))
        elif str(path) == STDIN:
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
        self._inputs = inputs
        self._stop = Event()
        self._pool = ThreadPoolExecutor(1)
        self._digests = self._pool.map(self._digest, inputs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._pool.shutdown(cancel_futures=True)

    def _digest(self, source: Input) -> str:
        digest = hashlib.sha256()
        with source.path.open("rb") as file:
            while not self._stop.is_set() and (block := file.read(1 << 22)):
                digest.update(block)
        return digest.hexdigest()

    def sources(self, rows: Sequence[int]) -> tuple[list[Source], list[Note]]:
        """A `Source` for each file, given its number of `rows`, and warnings about copies."""
        names = [file.name for file in self._inputs]
        sources = list(map(Source, names, self._digests, rows))
        first_with_digest: dict[str, Input] = {}
        notes = []
        for file, source in zip(self._inputs, sources, strict=True):
            if not source.rows:
                continue
            original = first_with_digest.setdefault(source.sha256, file)
            if original is not file and original.partitions == file.partitions:
                text = (
                    f"{quoted(source.name)} has the same bytes as {quoted(original.name)}. Both "
                    "are counted."
                )
                notes.append(Note(text, warning=True))
        return sources, notes[:_MOST_COPY_WARNINGS]
