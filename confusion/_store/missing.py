"""What to say about a path that is not there, or cannot be looked into."""

import os
from difflib import get_close_matches
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.text import quoted


def names_in(folder: Path) -> list[str]:
    """What a folder holds, sorted. `glob` would take a folder that it cannot list for empty."""
    try:
        return sorted(os.listdir(folder))
    except OSError as error:
        raise InputError(
            f"Cannot list the folder {quoted(str(folder))}: {error.strerror}. Its files would be "
            "missed, so make it readable."
        ) from error


def no_such_file(path: Path) -> InputError:
    """Names the nearest thing in the deepest folder that does exist."""
    missing = next((p for p in reversed([path, *path.parents]) if not p.exists()), path)
    names = [each.name for each in missing.parent.glob("*")] if missing.parent.is_dir() else []
    rest = path.relative_to(missing)
    near = [quoted(str(missing.parent / n / rest)) for n in get_close_matches(missing.name, names)]
    hint = f"Did you mean {' or '.join(near)}?" if near else "Check the path."
    return InputError(f"There is no file {quoted(str(path))}. {hint}")
