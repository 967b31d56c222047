"""Telling our own outputs from a user's data, which has the same suffixes."""

import re
import zipfile
from collections.abc import Iterable

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._store.places import Place
from confusion._store.writing import COMPARISON_FORMAT, FORMAT
from confusion.report._exports.sheets import TIDY_COLUMNS

_LAST_SHEET = b"Provenance"


def refuse_replacing_data(outputs: Iterable[Place]) -> None:
    """Raise if an output would replace a .json, .csv or .xlsx file that we did not write."""
    for path in outputs:
        is_ours = _IS_OURS_BY_SUFFIX.get(path.suffix.casefold())
        if is_ours is None or not path.is_file() or not _first_bytes(path):
            continue
        if not is_ours(path):
            raise InputError(
                f"The output {quoted(str(path))} exists, and is not one of our results, so it may "
                "be data. Give the output another name, or remove that file."
            )


def _first_bytes(path: Place) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _is_result(path: Place) -> bool:
    return bool(
        re.match(
            rf'\s*{{\s*"format":\s*"({FORMAT}|{COMPARISON_FORMAT})"'.encode(), _first_bytes(path)
        )
    )


def _is_table_of_figures(path: Place) -> bool:
    return _first_bytes(path).splitlines()[0] == ",".join(TIDY_COLUMNS).encode()


def _is_workbook_of_figures(path: Place) -> bool:
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as book:
            sheets = re.findall(rb'<sheet name="([^"]*)"', book.read("xl/workbook.xml"))
    except (zipfile.BadZipFile, KeyError):
        return False
    return bool(sheets and sheets[-1] == _LAST_SHEET)


_IS_OURS_BY_SUFFIX = {
    ".json": _is_result,
    ".csv": _is_table_of_figures,
    ".xlsx": _is_workbook_of_figures,
}
