"""Files in a bucket, fetched to a temporary folder so that they are read as any others are."""

import glob
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._store.missing import no_such_file
from confusion._store.places import SCHEMES, Remote
from confusion.frames._sources.folders import TABLE_LOGS


class Mirror:
    """A folder that stands for the buckets, as s3:/bucket/key, for as long as `stack` is open.

    Objects first get stand-ins, so that the rules for folders choose what is worth fetching.
    """

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._root: Path | None = None
        self._objects: dict[Path, Remote] = {}

    def stand_in_for(self, remote: Remote) -> Path:
        """The local name of an object, a folder or a pattern, with a stand-in for each object."""
        if self._root is None:
            self._root = Path(self._stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        folder = self._root / f"{remote.scheme}:"
        for key, size in _listing(remote).items():
            path = folder / key
            if ".." in PurePosixPath(key).parts or not path.is_relative_to(folder):
                raise InputError(f"The object {quoted(key)} has a name that no file can have.")
            if path not in self._objects:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(b"?" if size else b"")
                self._objects[path] = Remote(remote.scheme, PurePosixPath(key))
        return folder / remote.key

    def origin(self, path: Path) -> Remote | None:
        return self._objects.get(path)

    def fetch(self, path: Path) -> None:
        remote = self._objects[path]
        with (
            remote.store("read") as store,
            store.open(str(remote.key)) as source,
            path.open("wb") as copy,
        ):
            shutil.copyfileobj(source, copy, 1 << 24)

    def as_urls(self, text: str) -> str:
        """A message, with URLs in place of the paths of this folder."""
        for scheme in SCHEMES if self._root else ():
            text = text.replace(f"{self._root}/{scheme}:/", f"{scheme}://")
        return text


def _listing(remote: Remote) -> Mapping[str, int]:
    """The size of each object that a name stands for, by its key. Raises if there is none."""
    key = str(remote.key)
    fixed = PurePosixPath(*takewhile(lambda part: not glob.has_magic(part), remote.key.parts))
    exists = remote.exists()  # this is also where an unreachable store shows, in time
    with remote.store("list") as store:
        if exists:
            matches = [store.info(key)]
        else:
            matches = list(store.glob(key, detail=True).values()) if fixed != remote.key else []
        entries = [entry for match in matches for entry in _files_at(store, match)]
        if not entries:
            raise no_such_file(remote)
        if not remote.is_file():
            entries += _table_logs(store, fixed)
    return {entry["name"]: entry["size"] for entry in entries if not entry["name"].endswith("/")}


def _files_at(store: Any, entry: Mapping[str, Any]) -> list[Any]:
    if entry["type"] == "directory":
        return list(store.find(entry["name"], detail=True).values())
    return [entry]


def _table_logs(store: Any, folder: PurePosixPath) -> Iterator[Any]:
    """Stand-ins for the log of any table that holds the folder, since its files may be stale."""
    for above in (folder, *folder.parents[:-1]):
        for log in TABLE_LOGS:
            with suppress(PermissionError):  # a login may be for one prefix only
                pattern = f"{above}/{log}" if glob.has_magic(log) else f"{above}/{log}/*"
                for name in store.glob(pattern)[:1]:
                    yield {"name": name, "size": 0}
