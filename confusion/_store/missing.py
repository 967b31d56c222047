"""What to say about a path that is not there, or cannot be looked into."""

import os
from difflib import get_close_matches

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._store.places import Place, Remote


def names_in(folder: Place) -> list[str]:
    """What a folder holds, sorted. `glob` would take a folder that it cannot list for empty."""
    if isinstance(folder, Remote):
        return folder.names()
    try:
        return sorted(os.listdir(folder))
    except OSError as error:
        raise InputError(
            f"Cannot list the folder {quoted(str(folder))}: {error.strerror}. Its files would be "
            "missed, so make it readable."
        ) from error


def no_such_file(path: Place) -> InputError:
    """The error for a missing file. It suggests names like the first part that does not exist."""
    if isinstance(path, Remote):
        return InputError(f"There is no file {quoted(str(path))}. Check the bucket and the path.")
    from_the_root = [*reversed(path.parents), path]
    missing = next((part for part in from_the_root if not part.exists()), path)
    folder = missing.parent
    names = [entry.name for entry in folder.glob("*")] if folder.is_dir() else []
    rest = path.relative_to(missing)
    near = [quoted(str(folder / name / rest)) for name in get_close_matches(missing.name, names)]
    hint = f"Did you mean {' or '.join(near)}?" if near else "Check the path."
    return InputError(f"There is no file {quoted(str(path))}. {hint}")
