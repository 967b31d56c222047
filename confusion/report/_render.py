"""The public ways to render, and the format for each suffix."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypedDict, Unpack, cast

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.text import listing, quoted
from confusion._counts.matrix import Axis
from confusion._options.option import named_texts
from confusion._options.settings import Paper, Settings
from confusion._result.evaluation import Evaluation
from confusion._result.side_by_side import SideBySide
from confusion._store.atomic import refuse_overwriting, write_all
from confusion._store.places import Place, place_of
from confusion._store.summary_file import summary_text
from confusion.report._exports.comparison_sheets import comparison_sheets
from confusion.report._exports.figure import to_image
from confusion.report._exports.pdf import to_pdf
from confusion.report._exports.prometheus import to_prometheus
from confusion.report._exports.spreadsheet import to_csv, to_xlsx, workbook
from confusion.report._exports.tex import tex_tables
from confusion.report._ownership import refuse_replacing_data
from confusion.report._page import Page
from confusion.report._side_by_side import SideBySidePage
from confusion.report._table import PAPER, SCREEN, RowLimits
from confusion.report._templates import Folder, render_template


class Look(TypedDict, total=False):
    """`templates` is a folder whose files override ours. The rest override the evaluation's."""

    templates: Folder
    title: str | None
    display_rows: Axis | None
    paper: Paper | None
    summary: str | os.PathLike[str] | None
    about: Mapping[str, str] | Sequence[str]


Reportable: TypeAlias = Evaluation | SideBySide


def html(evaluation: Reportable, /, **look: Unpack[Look]) -> str:
    """The report as one self-contained page, with every class and group.

    Args:
        evaluation: What `evaluate`, `frames.evaluate` or `compare` gave.
        look: `title`, `summary`, `paper` and `display_rows` override the evaluation's, and `about`
            adds to it. `templates` is a folder whose files override ours.

    >>> from confusion import Counts, evaluate
    >>> result = evaluate(Counts(tp=10, fp=35, fn=40, tn=15))
    >>> "<title>Spring audit" in html(result, title="Spring audit")
    True
    """
    if isinstance(evaluation, SideBySide):
        return _side_by_side("html", evaluation, look, SCREEN)
    page = Page(restyled(evaluation, look), SCREEN)
    return render_template("report.html", look.get("templates"), page=page, contents=True)


def pdf(evaluation: Reportable, /, **look: Unpack[Look]) -> bytes:
    """The report as a tagged PDF, with the worst classes and groups. Needs Pango.

    Args:
        evaluation: What `evaluate`, `frames.evaluate` or `compare` gave.
        look: `title`, `summary`, `paper` and `display_rows` override the evaluation's, and `about`
            adds to it. `templates` is a folder whose files override ours.

    >>> from confusion import Counts, evaluate
    >>> result = evaluate(Counts(tp=10, fp=35, fn=40, tn=15))
    >>> pdf(result)[:5]  # doctest: +SKIP
    b'%PDF-'
    """
    if isinstance(evaluation, SideBySide):
        text = _side_by_side("html", evaluation, look, PAPER)
        return to_pdf(lambda _: text, evaluation.first, likely_long=False)
    page = Page(restyled(evaluation, look), PAPER)

    def markup(contents: bool) -> str:
        return render_template("report.html", look.get("templates"), page=page, contents=contents)

    return to_pdf(markup, page.evaluation, likely_long=page.likely_long)


def markdown(evaluation: Reportable, /, **look: Unpack[Look]) -> str:
    """Page one, for a pull request or a chat.

    Args:
        evaluation: What `evaluate`, `frames.evaluate` or `compare` gave.
        look: `title`, `summary`, `paper` and `display_rows` override the evaluation's, and `about`
            adds to it. `templates` is a folder whose files override ours.

    >>> from confusion import Counts, evaluate
    >>> result = evaluate(Counts(tp=10, fp=35, fn=40, tn=15))
    >>> "Spring audit" in markdown(result, title="Spring audit").splitlines()[0]
    True
    """
    if isinstance(evaluation, SideBySide):
        return _side_by_side("md", evaluation, look, PAPER)
    page = Page(restyled(evaluation, look), PAPER)
    return render_template("summary.md", look.get("templates"), page=page)


def side_by_side_page(comparison: SideBySide, look: Look, limits: RowLimits) -> SideBySidePage:
    """The first result's title, summary and facts are about it alone, so are left out."""
    settings = replace(comparison.first.settings, title=None, summary=None, about={})
    return SideBySidePage(comparison, _with_look(settings, look), limits)


def _side_by_side(suffix: str, comparison: SideBySide, look: Look, limits: RowLimits) -> str:
    page = side_by_side_page(comparison, look, limits)
    return render_template(f"side_by_side.{suffix}", look.get("templates"), page=page)


def _comparison_as_xlsx(comparison: SideBySide, /, **look: Unpack[Look]) -> bytes:
    page = side_by_side_page(comparison, look, SCREEN)
    return workbook(comparison_sheets(page), page.settings.as_of)


def _junit(evaluation: Evaluation, /, **look: Unpack[Look]) -> str:
    if not evaluation.rules:
        raise InputError("JUnit XML (.xml) lists the checks of a job's rules, and there are none.")
    page = Page(restyled(evaluation, look), PAPER)
    return render_template("junit.xml", look.get("templates"), page=page)


def _tex(evaluation: Evaluation, /, **look: Unpack[Look]) -> str:
    tables = tex_tables(Page(restyled(evaluation, look), PAPER))
    return render_template("tables.tex", look.get("templates"), tables=tables)


def _without_templates(convert: Callable[[Evaluation], str | bytes]) -> "Renderer":
    """A renderer for a format that uses no template, and so ignores `templates`."""
    return lambda evaluation, **look: convert(restyled(evaluation, cast(Look, look)))


Renderer: TypeAlias = Callable[..., str | bytes]
_BY_SUFFIX: Mapping[str, Renderer] = {
    ".html": html,
    ".pdf": pdf,
    ".json": _without_templates(Evaluation.to_json),
    ".md": markdown,
    ".xml": _junit,
    ".prom": _without_templates(to_prometheus),
    ".xlsx": _without_templates(to_xlsx),
    ".csv": _without_templates(to_csv),
    ".tex": _tex,
    ".png": _without_templates(partial(to_image, kind="png")),
    ".svg": _without_templates(partial(to_image, kind="svg")),
}
_OF_COMPARISONS: Mapping[str, Renderer] = {
    ".html": html,
    ".pdf": pdf,
    ".md": markdown,
    ".xlsx": _comparison_as_xlsx,
    ".json": lambda comparison, **look: comparison.to_json(),
}


def write(evaluation: Reportable, path: str | os.PathLike[str], /, **look: Unpack[Look]) -> None:
    """Write whole or not at all, in the suffix's format.

    That is the report as .html, .pdf or .md; the result as .json; its tables as .xlsx, .csv or
    .tex; the matrix as .png or .svg; the rules as JUnit .xml; or .prom for Prometheus.

    Args:
        evaluation: What `evaluate`, `frames.evaluate` or `compare` gave.
        path: Where to write. A file of data that is there already is never replaced.
        look: `title`, `summary`, `paper` and `display_rows` override the evaluation's, and `about`
            adds to it. `templates` is a folder whose files override ours.

    >>> from tempfile import TemporaryDirectory
    >>> from confusion import Counts, evaluate
    >>> result = evaluate(Counts(tp=10, fp=35, fn=40, tn=15))
    >>> with TemporaryDirectory() as folder:
    ...     write(result, f"{folder}/report.html")
    ...     os.listdir(folder)
    ['report.html']
    """
    output = place_of(path)
    content = render(evaluation, output, look)
    sources = () if isinstance(evaluation, SideBySide) else evaluation.sources
    refuse_overwriting([output], [Path(source.name) for source in sources])
    refuse_replacing_data([output])
    write_all({output: content})


def render(evaluation: Reportable, path: Place, look: Look) -> bytes:
    """The bytes to write to `path`, in the format that its suffix names."""
    content = renderer_for(path, of_comparison=isinstance(evaluation, SideBySide))(
        evaluation, **look
    )
    return content.encode() if isinstance(content, str) else content


def renderer_for(path: Place, *, of_comparison: bool = False) -> Renderer:
    renderers = _OF_COMPARISONS if of_comparison else _BY_SUFFIX
    if path.suffix.casefold() not in renderers:
        raise InputError(
            f"Cannot tell what to write to {quoted(str(path))}. End its name with one of "
            f"{listing(renderers, most=len(renderers))}."
        )
    return renderers[path.suffix.casefold()]


def restyled(evaluation: Evaluation, look: Look) -> Evaluation:
    """The evaluation with `look` laid over its settings. It keeps the hash of its stored form."""
    if not isinstance(evaluation, Evaluation):
        raise UsageError(
            f"A report needs an Evaluation, not a {type(evaluation).__name__}: see evaluate."
        )
    settings = _with_look(evaluation.settings, look)
    if settings == evaluation.settings:
        return evaluation
    changed = replace(evaluation, settings=settings)
    vars(changed)["sha256"] = evaluation.sha256
    return changed


def _with_look(original: Settings, look: Look) -> Settings:
    if unknown := look.keys() - Look.__optional_keys__:
        name = min(unknown)
        raise UsageError(
            f"There is no option {quoted(name)}. {suggestion(name, Look.__annotations__)}"
        )
    about = named_texts(look.get("about", ()), "about", "source=our own records")
    return replace(
        original,
        title=look.get("title") or original.title,
        display_rows=look.get("display_rows") or original.display_rows,
        paper=look.get("paper") or original.paper,
        summary=summary_text(look.get("summary")) or original.summary,
        about={**original.about, **dict(about)},
    )
