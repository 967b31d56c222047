"""CoNLL's text format: a token a line, with its actual and its predicted tag last.

An empty line ends a sentence.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import polars as pl

from confusion._base.errors import InputError
from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.columns import Picker
from confusion.frames._sources.paths import Input
from confusion.frames._sources.table import DOCUMENTS_AT_ONCE, Batch, Table
from confusion.frames._sources.text import blocks, opening

_TOKEN = re.compile(r"(.*\s)?(O|[BIESLU]([-_][^\s,]+)?)\s+(O|[BIESLU]([-_][^\s,]+)?)")
_NEW_DOCUMENT = "-DOCSTART-"


def is_conll(source: Input, reading: EvaluationReading) -> bool:
    """Whether the file has no header, and opens with a token and its two tags."""
    if not reading.spans or reading.sequence:
        return False
    lines = (line.strip() for line in opening(source, reading.encoding).splitlines())
    first = next((line for line in lines if line and not _is_no_token(line.split())), "")
    return bool(_TOKEN.fullmatch(first))


def _is_no_token(fields: Sequence[str]) -> bool:
    """A comment, or the start of a document. A token that is a # has tags after it."""
    is_comment = fields[0] == "#" and not _TOKEN.fullmatch(" ".join(fields))
    return is_comment or fields[0] == _NEW_DOCUMENT


def conll_table(source: Input, picker: Picker) -> Table:
    picked = picker.pick(["actual", "predicted"])

    def batches() -> Iterator[Batch]:
        sentences = _sentences(source, picker.reading.encoding)
        while some := list(islice(sentences, DOCUMENTS_AT_ONCE)):
            lines, actual, predicted = zip(*some, strict=True)
            yield Batch(
                picked.select(pl.LazyFrame({"actual": actual, "predicted": predicted})), lines
            )

    return Table(source.name, picked, batches, "the sentence at line")


def _sentences(source: Input, encoding: str) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each sentence's first line, its actual tags and its predicted ones."""
    lines = chain.from_iterable(
        block.removesuffix(b"\n").split(b"\n") for block in blocks(source, encoding)
    )
    tokens: list[tuple[int, str, str]] = []
    for number, line in enumerate(chain(lines, [b""]), 1):
        fields = line.decode().split()
        if fields and not _is_no_token(fields):
            if len(fields) < 2:
                raise InputError(
                    f"{source.name}, line {number:,}: a token needs its actual and its predicted "
                    "tag."
                )
            tokens.append((number, fields[-2], fields[-1]))
        elif tokens and not fields:
            numbers, actual, predicted = zip(*tokens, strict=True)
            yield numbers[0], list(actual), list(predicted)
            tokens = []
