import functools
import io
import itertools
import shutil
import subprocess
from pathlib import Path

import pdfplumber
import pypdf
import pytest

import confusion as cf
from confusion import report
from tests.conftest import DATA
from tests.helpers import count
from tests.report.cases import HOSTILE, NAMES, SYNTHETIC, case

pytestmark = pytest.mark.usefixtures("pango")
MM = 72 / 25.4
pdf_of = functools.cache(report.pdf)


def reader(ev):
    return pypdf.PdfReader(io.BytesIO(pdf_of(ev)))


@pytest.mark.parametrize("name", NAMES)
def test_geometry(name, request):
    ev = case(name, request)
    with pdfplumber.open(io.BytesIO(pdf_of(ev))) as pdf:
        assert len(pdf.pages) <= 15
        for page in pdf.pages:
            for item in (*page.chars, *page.images):
                assert 16 * MM - 1 <= item["x0"] <= item["x1"] <= page.width - 16 * MM + 1, item
            body = [
                char
                for char in page.chars
                if char["top"] < page.height - 18 * MM and char["text"].strip()
            ]
            lowest = max(body, key=lambda char: char["bottom"])
            assert page.height / 5 < lowest["bottom"] <= page.height - 18 * MM + 3, (
                "nearly empty, or overfull"
            )
            assert lowest["size"] < 10, "a heading is stranded"
            line = sorted((round(c["top"]), c["x0"], c["x1"]) for c in body if c["text"].isdigit())
            assert not any(a[0] == b[0] and b[1] < a[2] - 1 for a, b in itertools.pairwise(line)), (
                "figures overlap"
            )
        first = "".join(char["text"] for char in pdf.pages[0].chars).replace(" ", "")
        assert all(f.text.replace(" ", "")[-12:] in first for f in ev.findings[:5]), (
            "the summary passes one page"
        )
        assert ("Contents" in first) == (len(pdf.pages) > 5)


@pytest.mark.tools
def test_verapdf_finds_each_to_be_pdf_ua(request, tmp_path):
    for name in NAMES if DATA.is_dir() else SYNTHETIC:
        (tmp_path / f"{name}.pdf").write_bytes(pdf_of(case(name, request)))
    verapdf = shutil.which("verapdf") or Path(__file__).parents[2] / ".venv/verapdf/bin/verapdf"
    command = [verapdf, "--flavour", "ua1", "--format", "text", "--verbose", tmp_path]
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    assert [line for line in lines if not line.startswith("PASS")] == []
    assert len(lines) == len(list(tmp_path.iterdir()))


def test_tags_bookmarks_and_page_numbers(request):
    pdf = reader(case("history", request))
    root = pdf.trailer["/Root"]
    assert (root["/MarkInfo"]["/Marked"], root["/Lang"]) == (True, "en")
    assert "/StructTreeRoot" in root
    assert b"pdfuaid" in root["/Metadata"].get_data()
    assert {"Findings", "Rules", "Trend", "Method and provenance"} <= {
        each.title for each in pdf.outline[1] if not isinstance(each, list)
    }
    assert f"2 / {len(pdf.pages)}" in pdf.pages[1].extract_text()


@pytest.mark.parametrize(("name", "width"), [("cats and dogs", 595), ("long labels", 612)])
def test_paper(name, width, request):
    assert {round(page.mediabox.width) for page in reader(case(name, request)).pages} == {width}


def test_two_runs_give_the_same_bytes(request):
    ev = case("cats and dogs", request)
    assert report.pdf(ev) == pdf_of(ev)


def test_users_text_stays_text(request):
    pdf = reader(case("hostile", request))
    assert pdf.metadata.title == HOSTILE[1]
    assert HOSTILE[0] in pdf.pages[0].extract_text().replace("\n", "")


def test_it_says_how_many_classes_it_left_out(request):
    text = " ".join(page.extract_text() for page in reader(case("imagenet", request)).pages)
    assert "The HTML and JSON hold the other 970" in text


def test_a_glyph_that_no_font_has_is_a_warning_that_names_the_label():
    labels = ["plain", "odd \U0003ff00"]
    with pytest.warns(UserWarning, match="odd .*Install"):
        report.pdf(cf.evaluate(count(labels, labels)))


def test_a_template_cannot_fetch(file, request):
    secret = file("body { color: red }", "secret.css")
    folder = file(f'<link rel="stylesheet" href="{secret.as_uri()}">', "look/brand.html").parent
    with pytest.warns(UserWarning, match="secret.css"):
        report.pdf(case("one class", request), templates=folder)
