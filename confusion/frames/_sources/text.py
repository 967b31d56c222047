"""A text file as blocks of whole lines, in UTF-8 and with one kind of line end."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion.frames._sources.paths import Input

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 30 << 20  # under 32 MB, past which the C library maps fresh pages for each block
_PACKED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\x28\xb5\x2f\xfd": zstd.open}
_HEAD_BYTES = 1 << 18
LONGEST_LINE = 256 << 20


@contextmanager
def open_bytes(source: Input) -> Iterator[IO[bytes]]:
    """The file, unpacked if it is gzip or Zstandard."""
    try:
        with source.path.open("rb") as file:
            start = file.peek(4)[:4]
            unpack = next(
                (opener for signature, opener in _PACKED.items() if start.startswith(signature)),
                None,
            )
            yield unpack(file) if unpack else file
    except (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
        raise InputError(
            f"The archive {quoted(source.name)} is cut off or damaged ({error}). Copy it again."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot read {quoted(source.name)}: {error.strerror}.") from error


def blocks(
    source: Input, encoding: str, size: int | None = None, longest_line: int = LONGEST_LINE
) -> Iterator[bytes]:
    """The file in blocks of about `size` bytes. Every block but the last ends with a line feed."""
    open_line: list[bytes] = []  # joined once, or a long line would take quadratic time
    open_length = 0
    for number, chunk in enumerate(_as_utf8(source, encoding, size or BLOCK)):
        data = chunk.removeprefix(codecs.BOM_UTF8) if number == 0 else chunk
        end = _end_of_last_line(data)
        first_line_length = _end_of_first_line(data) if end else len(data)
        if open_length + first_line_length > longest_line:
            raise InputError(
                f"{quoted(source.name)} has a line of over {longest_line >> 20} MB, the limit. "
                "Save it with a line for each row."
            )
        if end:
            # With a memoryview, the bytes are copied once and not twice.
            yield _with_line_feeds(b"".join((*open_line, memoryview(data)[:end])))
            open_line, open_length = [], 0
        open_line.append(data[end:])
        open_length += len(data) - end
    if open_length:
        yield _with_line_feeds(b"".join(open_line))


def _end_of_first_line(data: bytes) -> int:
    """The index after the first LF or, failing that, the first CR; 0 if there is neither."""
    return (data.find(b"\n") + 1) or (data.find(b"\r") + 1)


def _end_of_last_line(data: bytes) -> int:
    """The index after the last LF or, failing that, the last CR; 0 if there is neither."""
    # A CR at the very end does not count, since the next chunk may start with its LF.
    return (data.rfind(b"\n") + 1) or (data.rfind(b"\r", 0, -1) + 1)


def opening(source: Input, encoding: str) -> str:
    """The start of the text, which may stop inside a line."""
    text = next(_as_utf8(source, encoding, _HEAD_BYTES), b"").decode(errors="ignore")
    if "\0" in text.partition("\n")[0]:
        raise _not_text(source, encoding, "it holds zero bytes, as UTF-16 and binary files do")
    return _with_line_feeds(text.removeprefix("\ufeff").encode()).decode()


def head(source: Input, encoding: str, longest_line: int = LONGEST_LINE) -> str:
    """Enough whole lines to find the header in."""
    text = ""
    for block in blocks(source, encoding, _HEAD_BYTES, longest_line):
        text += block.decode()
        if len(text) > _HEAD_BYTES // 2:
            break
    return text


def _with_line_feeds(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _as_utf8(source: Input, encoding: str, size: int) -> Iterator[bytes]:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(
            f"There is no --encoding {quoted(encoding)}. Usual ones are utf-8, utf-16 and cp1252."
        ) from None
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    with open_bytes(source) as file:
        try:
            for chunk in iter(partial(file.read, size), b""):
                undecoded_bytes, _ = decoder.getstate()
                needs_no_decoding = is_utf8 and chunk.isascii() and not undecoded_bytes
                yield chunk if needs_no_decoding else decoder.decode(chunk).encode()
            decoder.decode(b"", final=True)
        except UnicodeError as error:
            cause = str(error)
            if isinstance(error, UnicodeDecodeError):
                near = error.object[max(error.start - 15, 0) : error.end + 15]
                cause = f"{error.reason} in {repr(bytes(near)).removeprefix('b')}"
            raise _not_text(source, encoding, cause) from error


def _not_text(source: Input, encoding: str, cause: str) -> InputError:
    return InputError(
        f"{quoted(source.name)} is not {encoding} text: {cause}. Name its encoding with "
        "--encoding, such as cp1252 or utf-16. If it is not text, export it as CSV or Parquet."
    )
