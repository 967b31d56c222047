"""Tables and figures for other tools."""

import csv
import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib.figure
import numpy as np
import openpyxl
import pypdf
import pytest
from PIL import Image

import confusion as cf
from confusion import frames, report
from tests.helpers import count, refused, table
from tests.report.cases import NAMES, SYNTHETIC, case, noisy

ODD = ["=1+1", "@x", "a_b&c", r"\end{table} 50% $x^2$ #~", "[é] 猫 --", "-1"]


@pytest.fixture(scope="module")
def odd():
    return frames.evaluate(noisy(ODD, ODD[:2]), by="site", title=ODD[3], as_of="2026-01-01")


@pytest.fixture
def written(tmp_path):
    def write(ev, suffix):
        report.write(ev, path := tmp_path / f"out{suffix}")
        return path

    return write


def test_the_csv_is_tidy(written):
    ev = cf.evaluate(count("aaab", "aabb"))
    rows = list(csv.DictReader(io.StringIO(written(ev, ".csv").read_text())))
    found = {(row["class"], row["metric"]): row for row in rows}
    assert len(found) == len(rows)
    assert [float(found[key]["value"]) for key in (("", "accuracy"), ("a", "recall"))] == [
        0.75,
        2 / 3,
    ]
    assert found["b", "fp"]["value"] == "1"


def test_no_label_is_a_formula(odd, written):
    classes = {
        row["class"] for row in csv.DictReader(io.StringIO(written(odd, ".csv").read_text()))
    }
    assert classes == {"", "'=1+1", "'@x", *ODD[2:]}
    book = openpyxl.load_workbook(written(odd, ".xlsx"))
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    headings, *lines = book["Matrix"].values
    assert list(headings[1:]) == [line[0] for line in lines] == list(odd.labels)
    assert [list(line[1:]) for line in lines] == odd.matrix.to_table()
    assert {"Metrics", "Classes", "Groups", "Gaps", "Provenance"} <= set(book.sheetnames)


@pytest.mark.parametrize("name", NAMES)
def test_every_kind_of_result_has_its_tables(name, request, written):
    ev = case(name, request)
    headings, *lines = openpyxl.load_workbook(written(ev, ".xlsx"), read_only=True)[
        "Metrics"
    ].values
    stored = {line[0]: line[headings.index("value")] for line in lines}
    first = next(iter(ev.metrics))
    assert stored[first] == pytest.approx(ev.metrics[first].value)
    assert first in written(ev, ".csv").read_text()


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".tex", ".png", ".svg"])
def test_two_runs_give_the_same_bytes(odd, written, suffix):
    assert written(odd, suffix).read_bytes() == written(odd, suffix).read_bytes()


def compiled(path):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
    return "".join(page.extract_text() for page in pypdf.PdfReader(path.with_suffix(".pdf")).pages)


@pytest.mark.tools
@pytest.mark.parametrize("name", NAMES)
def test_the_tex_compiles(name, request, written):
    assert "Table 1" in compiled(written(case(name, request), ".tex"))


@pytest.mark.tools
def test_the_tex_goes_into_a_paper_and_labels_stay_text(odd, written, file):
    written(odd, ".tex")
    paper = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    text = compiled(file(paper + r"\begin{document}\input{out}The end.\end{document}", "paper.tex"))
    assert all(part in text for part in ("=1+1", "b&c", "50%", "[U+732B]", "The end."))


def texts(ax):
    return [each.get_text() for each in ax.texts]


def test_the_figure_has_named_axes_counts_and_shares():
    (ax,) = report.figure(table([[15, 35], [40, 10]], ["cat", "dog"])).axes
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("Actual", "Predicted")
    assert texts(ax) == ["15\n30%", "35\n70%", "40\n80%", "10\n20%"]
    assert [each.get_text() for each in ax.get_xticklabels()] == ["cat", "dog"]
    own = matplotlib.figure.Figure()
    ev = cf.evaluate(table([[15, 35], [40, 10]], ["cat", "dog"]), display_rows="predicted")
    assert report.figure(ev, ax=own.subplots()) is own
    assert (own.axes[0].get_ylabel(), texts(own.axes[0])[1]) == ("Predicted", "40\n80%")


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(
    "name", ["huge counts", "long labels", "20 classes", "imagenet", "hostile"]
)
def test_no_text_of_a_figure_overlaps_or_leaves_it(name, request):
    drawn = report.figure(case(name, request))
    drawn.draw_without_rendering()
    ax = drawn.axes[-1]
    for group in (ax.texts, ax.get_yticklabels()):
        boxes = [each.get_window_extent() for each in group]
        assert max(box.count_overlaps(boxes) for box in boxes) == 1
    outer = drawn.get_tightbbox()
    assert np.all((outer.min > -0.01) & (outer.max < drawn.get_size_inches() + 0.01))


@pytest.mark.filterwarnings("ignore:Glyph")
def test_images(odd, written):
    assert min(Image.open(written(odd, ".png")).size) > 800
    assert ElementTree.parse(written(odd, ".svg")).getroot().tag.endswith("svg")


def test_what_cannot_be_drawn_is_refused_before_any_data_is_read(cli, file, monkeypatch):
    file("not,a\ntable")
    assert (
        "there is none" in cli("report", "rows.csv", "--no-actual", "-o", "m.png", status=2).stderr
    )
    with refused("no truth"):
        report.figure(SYNTHETIC["hiring"]())
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    said = cli("report", "rows.csv", "-o", "m.svg", status=2).stderr
    assert said == "error: Figures need Matplotlib: pip install matplotlib\n"


def test_confusions_cut_no_tie_and_say_how_many_are_left():
    counts = [9] * 3 + [7] * 3 + [5] * 4 + [1] * 20
    cells = np.zeros((6, 6), int)
    cells[~np.eye(6, dtype=bool)] = counts
    shown = cf.evaluate(table(cells))._repr_html_()
    assert re.search(r"Showing (6|10) of 30 confusions", shown)


def test_no_report_names_a_folder_of_this_machine(file, written, tmp_path):
    paths = [file(f"actual,predicted\n1,{day}\n0,0\n\n", f"day{day}/rows.csv") for day in (0, 1)]
    page = report.html(frames.evaluate(paths))
    assert "day1/rows.csv" in page
    assert tmp_path.name not in page


def test_a_junit_failure_has_a_body(request, written):
    failure = ElementTree.parse(written(case("history", request), ".xml")).find(".//failure")
    assert "100 of 200" in failure.text
