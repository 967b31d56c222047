"""Writing files whole or not at all."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._store.places import Place, Remote, is_same_file

_DRAFTS = f".*.{'[0-9a-f]' * 12}.tmp"
_ABANDONED_AFTER = 600  # seconds; a younger draft may belong to a run that is still writing


def refuse_overwriting(outputs: Iterable[Place], inputs: Sequence[Place]) -> None:
    """Raises if an output is a folder, or is the same file as one of the inputs."""
    for output in outputs:
        if not output.exists():
            continue
        if output.is_dir():
            raise InputError(f"The output {quoted(str(output))} is a folder. Name a file.")
        if any(is_same_file(output, path) for path in inputs):
            raise InputError(
                f"The output {quoted(str(output))} is also an input, and would be overwritten. "
                "Give the output another name."
            )


def write_all(
    contents: Mapping[Place, bytes], before_moving: Callable[[], None] = lambda: None
) -> None:
    """Write each file beside its place, and only when all are on disk move them in.

    A full disk, Ctrl-C or a second run at the same time leaves every earlier file whole.
    Objects in a bucket are sent once the drafts are on disk, in their order, and each is whole.
    """
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if isinstance(path, Remote):
                continue
            target = path.resolve()  # write through a symbolic link, and leave the link
            target.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_drafts(target.parent)
            draft = target.with_name(f".{target.name[:60]}.{secrets.token_hex(6)}.tmp")
            staged[draft] = target
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
        before_moving()
        for path, content in contents.items():
            if isinstance(path, Remote):
                path.write_bytes(content)
        for draft, path in staged.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {quoted(str(path))}: {error.strerror}.") from error
    finally:
        for draft in staged:
            draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Remove the old drafts of runs that were killed before they could do so themselves."""
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):  # another run was quicker, or the file is another user's
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                draft.unlink()
