"""The files that a folder or a pattern stands for, without those that writers leave beside them."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.text import listing, quoted
from confusion._store.missing import names_in, no_such_file

TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/snap-*.avro": "Iceberg"}
_MARKER = re.compile(r"_SUCCESS|_(common_|spark_)?metadata|_(started|committed)_\w+")
_UNFINISHED = "_temporary"  # Spark and Hadoop keep attempts here, some of which are run twice


def files_of(name: str, base: Path, skipped: list[Path]) -> Iterator[Path]:
    """The files that a file's name, a folder's name or a pattern stands for.

    Adds to `skipped` what is left out though it may hold rows.
    """
    pattern = os.path.expanduser(name)
    paths = [base / pattern]
    if glob.has_magic(name) and not paths[0].exists():
        paths = list(_matches(pattern, base, skipped))
    if not paths:
        raise InputError(f"No file is called, or matches the pattern, {quoted(str(base / name))}.")
    for path in paths:
        if not path.exists():
            raise no_such_file(path)
        if path.is_dir():
            yield from _files_in_folder(path, skipped)
        else:
            yield path


def _matches(pattern: str, base: Path, skipped: list[Path]) -> Iterator[Path]:
    """What a pattern matches, without markers and the unfinished output that it did not name."""
    _refuse_unlistable_folders(pattern, base)
    named_on_purpose = base.parts.count(_UNFINISHED) + Path(pattern).parts.count(_UNFINISHED)
    for path in _glob(pattern, base):
        if path.parts.count(_UNFINISHED) > named_on_purpose:
            unfinished_folder = Path(*path.parts[: path.parts.index(_UNFINISHED) + 1])
            skipped.append(unfinished_folder)
        elif not _MARKER.fullmatch(path.name):
            yield path


def _glob(pattern: str, base: Path) -> list[Path]:
    return sorted(base / name for name in glob.glob(pattern, root_dir=base, recursive=True))


def _refuse_unlistable_folders(pattern: str, base: Path) -> None:
    """Raises if the pattern searches a folder that cannot be listed, which glob passes over."""
    parts = Path(pattern).parts
    for i, part in enumerate(parts):
        if not glob.has_magic(part):
            continue
        searched = parts[: i + 1] if part == "**" else parts[:i]
        for folder in filter(Path.is_dir, _glob(os.path.join(".", *searched, ""), base)):
            names_in(folder)


def _files_in_folder(folder: Path, skipped: list[Path]) -> list[Path]:
    def walk(within: Path) -> Iterator[Path]:
        for name in names_in(within):
            path = within / name
            if name.startswith(".") or _MARKER.fullmatch(name):
                continue
            if name.startswith("_") and "=" not in name:  # how writers mark what is not data
                skipped.append(path)
            elif path.is_dir():
                yield from walk(path)
            elif path.is_file():
                yield path
            elif not path.exists():  # a broken link
                raise no_such_file(path)

    parts = list(walk(folder))
    if filled := [path for path in parts if path.stat().st_size]:
        # Spark leaves empty parts beside its mark of success. Elsewhere, an export may have failed.
        if not (folder / "_SUCCESS").exists():
            skipped += sorted(set(parts) - set(filled))
        parts = filled
    if not parts:
        raise InputError(
            f"The folder {quoted(str(folder))} holds no files, or only such as start with . or _."
        )
    return parts


def table_log_warnings(files: Sequence[Path], is_one_by_name: bool) -> Iterator[str]:
    """Raises if files belong to a Delta, Hudi or Iceberg table, whose log says which are current.

    One file that was named alone may be read on purpose, so it gets only a warning.
    """
    parents = {path.parent.resolve() for path in files}
    ancestors = {ancestor for parent in parents for ancestor in parent.parents}
    for folder in sorted(parents | ancestors):
        for log, kind in TABLE_LOGS.items():
            if not glob.glob(log, root_dir=folder):
                continue
            text = (
                f"{quoted(str(folder))} is a table with a log ({kind}), and may hold files of "
                "deleted rows. Open it with its own reader, and pass that frame to "
                "confusion.frames."
            )
            if not is_one_by_name:
                raise InputError(text)
            yield text


def unread_warnings(files: Sequence[Path], skipped: Sequence[Path], base: Path) -> Iterator[str]:
    """Warnings about the files that were left out, and about unfinished ones that were not."""

    def names(paths: Sequence[Path]) -> str:
        short = (path.relative_to(base) if path.is_relative_to(base) else path for path in paths)
        return listing(dict.fromkeys(quoted(path.as_posix()) for path in short))

    if empty := [path for path in skipped if path.is_file() and not path.stat().st_size]:
        yield f"Left out for being empty: {names(empty)}. Check that the export finished."
    if left_out := [path for path in skipped if path not in files and path not in empty]:
        yield (
            f"Left out {names(left_out)}, since a name that starts with _ marks what is "
            "unfinished or not data. To count such a file, name it."
        )
    if unfinished := [path for path in files if _UNFINISHED in path.parts]:
        yield f"Counted {names(unfinished)}, though {_UNFINISHED} holds unfinished output."
