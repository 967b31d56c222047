"""Text files as people save them: the clean twin's counts, or a message with the cause."""

import csv
import gzip
import io
from collections import Counter

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import confusion as cf
from confusion import frames
from confusion.frames._sources import text as _text
from tests.helpers import refused

CLEAN = "actual,predicted,note\ncat,cat,a\ncat,dog,b\ndog,dog,c\ndog,dog,d\n"
CELLS = {("cat", "cat"): 1, ("cat", "dog"): 1, ("dog", "dog"): 2}
LINES = CLEAN.splitlines()
TWINS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": 'Results, "final"\nactual\n\n' + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("b\n", 'b\n\n,,\n  \n"","",""\n') + "\n\n",
    "pandas index": "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(LINES)),
    "r row names": LINES[0]
    + "\n"
    + "".join(f'"{i}",{line}\n' for i, line in enumerate(LINES[1:], 1)),
    "names in other case": CLEAN.replace("actual,predicted", " Actual ,PREDICTED"),
    "spaces": CLEAN.replace(",", " , "),
    "quoted": "".join(", ".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in LINES),
    "rows end in a separator": LINES[0] + "\n" + "".join(f"{line},\n" for line in LINES[1:]),
    "inch marks": CLEAN.replace(",a\n", ',5" pipe\n').replace(",d\n", ',6" pipe\n'),
    "a note of two lines": CLEAN.replace(",b\n", ',"one\ntwo, three, four"\n'),
    "unused names twice": CLEAN.replace("note", "x,x")
    .replace("t,a", "t,a,")
    .replace(",b", ",b,")
    .replace("g,c", "g,c,")
    .replace(",d\n", ",d,\n"),
}


@pytest.fixture(params=[16, 1 << 20], ids=["small blocks", "one block"])
def _blocks(request, monkeypatch):
    monkeypatch.setattr(_text, "BLOCK", request.param)


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("twin", TWINS)
def test_a_file_equals_its_clean_twin(file, twin):
    ev = frames.evaluate(file(TWINS[twin]))
    assert ev.matrix.cells == CELLS
    assert (ev.rows.read, ev.rows.counted) == (4, 4)


def test_what_was_skipped_is_said(file):
    notes = " ".join(
        note.text for note in frames.evaluate(file("Title\n" + CLEAN + "\n,,\n")).notes
    )
    assert "1 line above the header" in notes
    assert "2 empty rows" in notes


def test_two_inch_marks_in_an_unused_column_swallow_no_rows(file):
    rows = [f"{i % 2},1,pipe" for i in range(10_000)]
    rows[2500], rows[7500] = '0,1,5" pipe', '0,1,6" pipe'
    assert frames.count(file("\n".join(["actual,predicted,item", *rows]))).total == 10_000


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace(",b\n", ",b,extra\n"), "line 3: found 4 fields"),
        (CLEAN.replace(",b\n", "\n"), "line 3: found 2 fields"),
        (CLEAN.replace(",b\n", "\n").replace(",c\n", ",c,c\n"), "line 3: found 2 fields"),
        (CLEAN[:-5], "line 5: found 2 fields.*cut off"),
        (CLEAN.replace(",b\n", ',"b\n'), "line 3: a quoted field does not close"),
        (
            CLEAN.replace(",b\n", ',"b\n').replace(",d\n", ',d"\n'),
            "line 3: a quote opens here and closes on line 5",
        ),
        (CLEAN + CLEAN, "line 6: the header is repeated"),
        (
            CLEAN + "\ufeff" + CLEAN.replace("predicted", " Predicted"),
            "line 6: the header is repeated",
        ),
        (CLEAN.replace("note\n", "note\n---,---,---\n"), "line 2: this is a ruler"),
        (
            'token\tactual\tpredicted\nHe\tO\tO\n"\tO\tO\nJo\tPER\tLOC\n"\tO\tO\n',
            "line 3: a quote opens",
        ),
        ("BZh91AY&SY", "bzip2"),
        (CLEAN.replace("note", "actual"), "2 columns called 'actual'"),
        ("actual,predicted\ncat,cat\ndog,dog\ndog,do", "cut off"),
        ("actual,predicted\n1,cat,cat\n7,dog,dog\n", "line 2: found 3 fields"),
        (LINES[0], "no rows"),
        ("", "empty"),
    ],
)
def test_damage_is_refused_with_its_place(file, text, cause):
    with refused(cause):
        frames.evaluate(file(text))


def test_an_existing_path_is_literal_and_only_otherwise_a_pattern(file, tmp_path):
    file(CLEAN, "run1.csv")
    assert frames.count(tmp_path / "run[1].csv").total == 4
    file(CLEAN + "cat,cat,e\n", "run[1].csv")
    assert frames.count(tmp_path / "run[1].csv").total == 5
    with refused("named twice"):
        frames.count([tmp_path / "run1.csv", tmp_path / "run?.csv"])


def test_a_column_name_is_never_a_pattern(file):
    text = "^y$,y,*\na,b,a\n"
    for source in (file(text), pl.read_csv(text.encode())):
        assert frames.count(source, actual="^y$", predicted="*").cells == {("a", "a"): 1}


@pytest.mark.usefixtures("_blocks")
@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_text_is_decoded_strictly(file, encoding):
    path = file("actual,predicted\når,ör\nör,ör\n".encode(encoding))
    with refused("--encoding"):
        frames.count(path)
    assert frames.count(path, encoding=encoding).cells == {("år", "ör"): 1, ("ör", "ör"): 1}


@pytest.mark.parametrize("compress", [gzip.compress, _text.zstd.compress])
def test_a_cut_off_archive_is_refused(file, compress):
    packed = compress(CLEAN.encode() + b"dog,cat,e\n" * 50_000)
    assert frames.count(file(packed)).total == 50_004
    with refused("cut off"):
        frames.count(file(packed[:-6]))


@settings(max_examples=300)
@given(
    rows=st.lists(
        st.tuples(
            *[st.sampled_from(["a", "b", "c d"])] * 2,
            st.sampled_from(["x", "", "y,z", 'q"', "l\nm"]),
        ),
        min_size=3,
        max_size=8,
    ),
    edits=st.lists(
        st.tuples(
            st.floats(0, 1), st.integers(0, 3), st.sampled_from(['"', ",", "\n", '""', "", "\r"])
        ),
        max_size=3,
    ),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.sampled_from([8, 40, 1 << 20]),
)
def test_a_damaged_file_agrees_with_the_csv_module_or_is_refused(
    tmp_path_factory, rows, edits, quoting, block
):
    written = io.StringIO()
    csv.writer(written, quoting=quoting, lineterminator="\n").writerows(rows)
    body = written.getvalue()
    for share, cut, inserted in edits:
        at = int(share * len(body))
        body = body[:at] + inserted + body[at + cut :]
    path = tmp_path_factory.mktemp("damaged") / "rows.csv"
    path.write_bytes(f"actual,predicted,note\n{body}".encode())
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_text, "BLOCK", block)
            matrix = frames.count(
                path, labels=None if edits else ["a", "b", "c d"], spellings="keep"
            )
    except cf.ConfusionError:
        assert edits
        return
    with path.open() as text:
        read = [row for row in list(csv.reader(text))[1:] if "".join(row).strip()]
    assert matrix.cells == Counter((row[0].strip(), row[1].strip()) for row in read)
