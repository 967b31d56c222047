"""Quotes in CSV: every row is read as it was written, or the file is refused."""

import csv
import io
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import confusion as cf
from confusion import frames
from confusion.frames._sources import text as _text
from tests.helpers import refused

LABELS = ["cat", "dog", "hen", "x^2", "0", "1"]
ORDERS = st.permutations(["actual", "predicted", "text"])
SEPARATORS = st.sampled_from(",;\t")
BLOCKS = st.sampled_from([8, 40, 1 << 20])
PROSE = ["", "Let me think.", "Well, yes, it is", 'a "cat"', "one, two", "cat", '5" pipe']


def counted(tmp_path_factory, text, block, **options):
    path = tmp_path_factory.mktemp("quotes") / "rows.csv"
    path.write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_text, "BLOCK", block)
        return frames.count(path, **options).cells


def written(rows, order, separator, quoting):
    text = io.StringIO()
    writer = csv.DictWriter(text, order, delimiter=separator, quoting=quoting)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def rows_with(text, least=1):
    label = st.sampled_from(LABELS)
    row = st.fixed_dictionaries({"actual": label, "predicted": label, "text": text})
    return st.lists(row, min_size=least, max_size=6)


def pairs(rows):
    return Counter((row["actual"], row["predicted"]) for row in rows)


@settings(max_examples=200)
@given(
    rows_with(st.lists(st.sampled_from([*LABELS, '"', ",", ";", "\t", "\n", " "])).map("".join)),
    ORDERS,
    SEPARATORS,
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    BLOCKS,
)
def test_valid_csv_agrees_with_the_csv_module_or_names_the_way_on(
    tmp_path_factory, rows, order, separator, quoting, block
):
    text = written(rows, order, separator, quoting)
    expected = pairs(csv.DictReader(io.StringIO(text, newline=""), delimiter=separator))
    assert counted(tmp_path_factory, text, block, labels=LABELS, quotes="trust") == expected
    try:
        found = counted(tmp_path_factory, text, block, labels=LABELS)
    except cf.ConfusionError as error:
        found = expected if "--quotes trust" in str(error) else error
    assert found == expected


@settings(max_examples=100)
@given(rows_with(st.lists(st.sampled_from(PROSE)).map("\n".join)), ORDERS, SEPARATORS, BLOCKS)
def test_answers_of_several_lines_need_no_flag(tmp_path_factory, rows, order, separator, block):
    text = written(rows, order, separator, csv.QUOTE_MINIMAL)
    assert counted(tmp_path_factory, text, block, labels=LABELS) == pairs(rows)


@settings(max_examples=200)
@given(rows_with(st.sampled_from(["so-so", " fine", ""]), 2), ORDERS, SEPARATORS, BLOCKS, st.data())
def test_stray_quotes_never_swallow_a_row(tmp_path_factory, rows, order, separator, block, data):
    lines = [list(order), *([row[name] for name in order] for row in rows)]
    two = st.sets(st.integers(0, len(rows)), min_size=2, max_size=2)
    (first, last), column = sorted(data.draw(two)), st.integers(0, 2)
    opens, closes = data.draw(column), data.draw(column)
    lines[first][opens] = f'"{lines[first][opens]}'
    lines[last][closes] += '"'
    text = "".join(separator.join(line) + "\n" for line in lines)
    with pytest.raises(cf.ConfusionError):
        counted(tmp_path_factory, text, block, labels=LABELS)
    if first and order[opens] == order[closes] == "text":
        found = counted(tmp_path_factory, text, block, labels=LABELS, quotes="literal")
        assert found == pairs(rows)


@pytest.mark.parametrize(
    "text",
    [
        'text,actual,predicted\n"great,cow,cow\nfine,hen,hen\nso-so",dog,dog\nz,cat,cat\n',
        'text, actual, predicted\n"great, cow, cow\nso-so", dog, dog\nz, cat, cat\n',
        'actual,predicted,text\ncow,cow,"great\nhen,hen,well, so-so"\ncat,cat,z\n',
        'actual,predicted,"text\ncow,cow,great"\ncat,cat,z\n',
        'actual,predicted,"text\ncow,cow",\ncat,cat,z\n',
        'actual,predicted,"text\ncow,cow,z\ncat",cat,z\n',
    ],
)
def test_swallowed_rows_may_have_labels_of_their_own(file, text):
    with refused("look like rows.*--quotes literal"):
        frames.count(file(text))


def test_an_answer_may_be_code(file):
    path = file('actual,predicted,reply\na,a,"f(\n  x, y,\n  z, w,\n  u, v,\n)"\nb,a,no\n')
    assert frames.count(path).to_table() == [[1, 0], [1, 0]]


def test_a_header_may_wrap(file):
    assert frames.count(file('"row\nnumber",actual,predicted\n1,a,a\n')).total == 1


@pytest.mark.parametrize("field", [r'"he said \"hi\""', r'"a \", b"', r'"5\""'])
def test_backslashes_before_quotes_are_named(file, field):
    with refused("line 2.*Spark"):
        frames.count(file(f"text,actual,predicted\n{field},a,a\nz,b,b\n"))


@pytest.mark.parametrize("label", ["x^2", "x\x01", "xڀ"])
def test_a_first_row_is_never_taken_for_an_archive(file, label):
    path = file(f"actual,predicted\n{label},{label}\ny,y\n")
    assert frames.count(path).cells == {(label, label): 1, ("y", "y"): 1}


def test_odd_lines_in_a_large_file_cost_no_row_and_no_line_number(file):
    lines = [f"cat,{'dog' if i % 4 else 'cat'},note {i}\n" for i in range(60_000)]
    for i in range(700, 60_000, 4_999):
        lines[i] = f'dog,dog,"a note{" that goes on," * (i % 3) * 900}\nin two lines"\n\n'
    text = "actual,predicted,note\n" + "".join(lines)
    rows = [(row["actual"], row["predicted"]) for row in csv.DictReader(io.StringIO(text))]
    assert frames.count(file(text + "\n\n")).cells == Counter(rows)
    with refused(f"line {text.count(chr(10)) + 1:,}: found 2 fields"):
        frames.count(file(text + "cat,cat\n"))
