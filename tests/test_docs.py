"""The examples in the README and the docs run, and what is generated is current."""

import doctest
import os
import re
import runpy
import shlex
import shutil
from pathlib import Path

import duckdb
import pytest

from confusion import frames
from confusion._cli.demo import write_demo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=os.path.basename
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo")).parent


@pytest.fixture
def _clone(demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / "reports")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("_clone")
@pages_with("python")
def test_python_examples(page):
    failed, tried = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert tried > failed == 0


@pytest.mark.usefixtures("_clone", "pango")
@pages_with("sh")
def test_commands(page, cli):
    script = "".join(blocks(page, "sh"))
    for name, content in re.findall(
        r"^cat > (\S+) <<EOF\n(.*?)^EOF", script, re.DOTALL | re.MULTILINE
    ):
        Path(name).write_text(content)
    lines = script.replace("\\\n", " ").splitlines()
    shows_the_last_night = page.stem in ("jobs", "where")
    printed = cli("run", "reports/job.toml", status=1).output if shows_the_last_night else ""
    for _, *arguments in (shlex.split(line) for line in lines if line.startswith("confusion ")):
        printed += cli(*arguments).output
        if "-o" in arguments:
            assert Path(arguments[arguments.index("-o") + 1]).stat().st_size > 1000
    for excerpt in "…\n".join(blocks(page, "output")).split("…\n"):
        assert " ".join(excerpt.split()) in " ".join(printed.split())


@pytest.mark.usefixtures("_clone", "pango")
def test_the_job(cli, file, demo):
    file((demo / "synthetic_screening.csv").read_bytes(), "predictions/2026-04-01.csv")
    cli("run", file(blocks(ROOT / "docs/jobs.md", "toml")[0], "job.toml"), "--as-of", "2026-04-01")
    assert Path("out/2026-04-01.pdf").exists()


def test_the_sql():
    predictions = duckdb.sql(
        "SELECT i % 3 site, i % 2 actual, i % 5 // 3 predicted FROM range(90) t(i)"
    )
    counts = duckdb.sql(*blocks(ROOT / "docs/engines.md", "sql")).pl()
    assert frames.count_by(counts, by="site", count="n") == frames.count_by(predictions, by="site")


def test_what_is_generated_is_current(demo):
    for path, text in runpy.run_path(str(ROOT / "scripts/reference_pages.py"))["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"
    assert (ROOT / "reports/job.toml").read_text() == (demo / "job.toml").read_text()


@pytest.mark.parametrize("page", PAGES, ids=os.path.basename)
def test_links(page):
    links = re.findall(
        r'\]\(([^)#]+)[^)]*\)|(?:src|href)="([\w./]+)"', page.read_text(encoding="utf-8")
    )
    assert [link for link in map("".join, links) if not (page.parent / link).exists()] == []
    for link, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (link or page.name)).read_text(encoding="utf-8").casefold()
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
