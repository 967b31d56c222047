"""Files that we do not read, known by their first bytes, and what to do with each."""

import re

from confusion._base.errors import InputError
from confusion._base.text import quoted

_EXPORT = "Export the table as CSV or Parquet."
_UNPACK = "Unpack it first."
_AS_MATRIX = "Save the counts as CSV, with the classes named, and add --matrix-rows."
# (pattern, what the file is, remedy). Each pattern has a byte that text lacks, or a whole phrase,
# so that no header can match it.
_KNOWN = (
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (
        rb"(?s:.{8})DUCK(?s:..)\0\0",
        "a DuckDB database",
        f"{_EXPORT} Or pass a DuckDB relation to confusion.frames.",
    ),
    (rb"ORC(?s:.{0,64})\0", "an ORC file", _EXPORT),
    (rb"Obj\x01", "an Avro file", _EXPORT),
    (rb"\x89HDF", "an HDF5 file", _EXPORT),
    (rb"(RD[AX]\d\n)?X\n\0\0", "an R data file", _EXPORT),
    (rb"\$FL[23]@|<stata_dta>", "an SPSS or Stata file", _EXPORT),
    (rb"\x80[\x02\x03][\]}(c]|\x80[\x04\x05]\x95", "a pickle", _EXPORT),
    (rb"\x93NUMPY", "a NumPy array", "Load it in Python, and pass it to confusion.count."),
    (rb"%PDF-\d", "a PDF", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff", "a picture", _AS_MATRIX),
    (rb"<\?xml ", "an XML file", _EXPORT),
    (rb"(?i)(%.*\n|\s)*+@relation\s", "a Weka ARFF file", _EXPORT),
    (rb"BZh[1-9]1AY", "a bzip2 archive", _UNPACK),
    (rb"\xfd7zXZ", "an xz archive", _UNPACK),
    (rb"\x04\x22\x4d\x18|\xff\x06\0\0sNaPpY", "an LZ4 or Snappy archive", _UNPACK),
    (rb"\x1f\x8b|\x28\xb5\x2f\xfd", "an archive inside an archive", _UNPACK),
    (rb"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
    (rb"(?s:.{257})ustar( {2})?\0", "a tar archive", "Unpack it, and name the folder."),
    (
        rb"version https://git-lfs\.",
        "a Git LFS pointer",
        "Fetch the file that it stands for with `git lfs pull`.",
    ),
    (rb"(?i)\s*<(!doctype html|html)", "a web page", "Download the file itself, and not its page."),
    (
        rb"\s*(array\(|tensor\()?\[\s*\[\s*\d",
        "a printed NumPy matrix, or nested lists",
        "Save the counts as CSV, and add --matrix-rows and a --label for each row, in order.",
    ),
    (rb"(?sm).*?^[ a-z]+<-- classified as\r?$", "Weka's printed output", _AS_MATRIX),
    (rb"\s*Confusion Matrix and Statistics\s+Reference", "caret's printed output", _AS_MATRIX),
    (
        rb"\s*precision +recall +f1-score",
        "scikit-learn's printed report",
        "It holds no counts: save the predictions as CSV.",
    ),
)


def refuse_foreign(name: str, start: bytes) -> None:
    for pattern, what, remedy in _KNOWN:
        if re.match(pattern, start):
            raise InputError(f"{quoted(name)} is {what}, which we do not read. {remedy}")
