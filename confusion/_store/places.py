"""Where a file is: on disk, or in a bucket. fsspec finds the provider's usual credentials."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, Literal, TypeAlias

from confusion._base.errors import ConfusionError, InputError
from confusion._base.text import listing, quoted
from confusion._store.services import (
    ServiceError,
    cause_of,
    in_time,
    missing_extra,
    without_secrets,
)

SCHEMES = ("s3", "gs", "az")
_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+]+)://(.*)", re.DOTALL)


@dataclass(frozen=True, order=True)
class Remote:
    """An object or a folder in a bucket, with those methods of `Path` that we use."""

    scheme: str
    key: PurePosixPath  # which starts with the bucket

    def __str__(self) -> str:
        return f"{self.scheme}://{self.key}"

    def __truediv__(self, name: str) -> "Remote":
        return Remote(self.scheme, self.key / name)

    @property
    def parent(self) -> "Remote":
        return Remote(self.scheme, self.key.parent)

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def stem(self) -> str:
        return self.key.stem

    @property
    def suffix(self) -> str:
        return self.key.suffix

    def resolve(self) -> "Remote":
        return self

    def exists(self) -> bool:
        return self._kind() is not None

    def is_file(self) -> bool:
        return self._kind() == "file"

    def is_dir(self) -> bool:
        return self._kind() == "directory"

    def _kind(self) -> str | None:
        """Only "not found" means absent. fsspec's `exists` takes any failure for that."""
        with self.store("reach") as store:
            try:
                return str(in_time(lambda: store.info(str(self.key)))["type"])
            except FileNotFoundError:
                return None

    def names(self) -> list[str]:
        """What a folder holds, sorted."""
        with self.store("list") as store:
            keys = map(PurePosixPath, store.ls(str(self.key), detail=False))
            return sorted(key.name for key in keys if key != self.key)

    def read_bytes(self) -> bytes:
        with self.store("read") as store:
            return bytes(store.cat_file(str(self.key)))

    def open(self, mode: Literal["rb"]) -> io.BytesIO:
        return io.BytesIO(self.read_bytes())

    def write_bytes(self, content: bytes) -> None:
        """A store shows an object whole or not at all."""
        with self.store("write") as store:
            store.pipe_file(str(self.key), content)

    @contextmanager
    def store(self, verb: str) -> Iterator[Any]:
        """Its file system. Each provider has errors of its own, and they may quote a secret."""
        try:
            yield _file_system(self.scheme, frozenset(os.environ.items()))
        except ConfusionError:
            raise
        except ImportError:
            raise missing_extra(f"{self.scheme}://", "cloud") from None
        except Exception as error:
            raise ServiceError(
                f"Cannot {verb} {quoted(str(self))}: {cause_of(error)}. Check the bucket's name, "
                "the network and your credentials."
            ) from None


Place: TypeAlias = Path | Remote


@cache
def _file_system(scheme: str, environment: object) -> Any:
    """A client holds its credentials, so there is one for each `environment`."""
    import fsspec

    options = {"use_listings_cache": False, "skip_instance_cache": True}
    if scheme == "az":
        options["anon"] = False  # or it would not look for credentials
    return in_time(lambda: fsspec.filesystem(scheme, **options))


def place_of(name: str | os.PathLike[str], base: Path = Path()) -> Place:
    """What a user's text names. A relative path starts from `base`."""
    text = os.fspath(name)
    url = _URL.fullmatch(text)
    if url is None:
        return base / Path(text).expanduser()
    scheme, key = url[1].lower(), PurePosixPath(url[2])
    if scheme not in SCHEMES:
        schemes = listing(f"{known}://" for known in SCHEMES)
        raise InputError(
            f"Cannot open {quoted(without_secrets(text))}. Files can be on disk, or at {schemes}. "
            "For a database, use --database and --sql."
        )
    bucket = url[2].partition("/")[0]
    if ":" in bucket or re.search(r"\?\w+=", text):
        raise InputError(
            f"A URL at {scheme}:// has a login or a token in it, which would end up in the report. "
            "Take it out, and give it as the provider's own tools do, as in the environment."
        )
    if not bucket or ".." in key.parts:
        raise InputError(
            f"Cannot read {quoted(text)}. Write it like {scheme}://bucket/folder/file."
        )
    return Remote(scheme, key)


def is_same_file(first: Place, second: Place) -> bool:
    if isinstance(first, Path) and isinstance(second, Path):
        return second.exists() and first.samefile(second)
    return first == second
