"""Telling our own outputs from a user's data, which has the same suffixes."""

import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._store.writing import FORMAT
from confusion.report._exports.sheets import TIDY

_LAST_SHEET = b"Provenance"


def refuse_replacing_data(outputs: Iterable[Path]) -> None:
    for path in outputs:
        is_ours = _CHECKS.get(path.suffix.casefold())
        if is_ours and path.is_file() and path.stat().st_size and not is_ours(path):
            raise InputError(
                f"The output {quoted(str(path))} exists, and is not one of our results, so it may "
                "be data. Give the output another name, or remove that file."
            )


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _is_result(path: Path) -> bool:
    return bool(re.match(rf'\s*{{\s*"format":\s*"{FORMAT}"'.encode(), _start(path)))


def _is_table_of_figures(path: Path) -> bool:
    return _start(path).splitlines()[0] == ",".join(TIDY).encode()


def _is_workbook_of_figures(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as book:
            sheets = re.findall(rb'<sheet name="([^"]*)"', book.read("xl/workbook.xml"))
    except (zipfile.BadZipFile, KeyError):
        return False
    return bool(sheets[-1:] == [_LAST_SHEET])


_CHECKS = {".json": _is_result, ".csv": _is_table_of_figures, ".xlsx": _is_workbook_of_figures}
