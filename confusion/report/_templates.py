"""Jinja2: where templates are found, and how users' text stays text in each format."""

import base64
import mimetypes
import os
from pathlib import Path
from typing import Any, TypeAlias

from confusion._base.errors import InputError, suggestion
from confusion._base.text import quoted
from confusion.report._escaping import markdown_text, tex_text

Folder: TypeAlias = str | os.PathLike[str] | None

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the templates inside the package; a checkout has them beside it.
BUILT_IN = next(p for p in (_PACKAGE / "_templates", _PACKAGE.parent / "templates") if p.is_dir())
_NOT_MARKUP = {
    ".md": {"finalize": markdown_text},
    ".tex": {  # whose own braces and per cent signs leave none for Jinja2
        "finalize": tex_text,
        "block_start_string": "<%",
        "block_end_string": "%>",
        "variable_start_string": "<<",
        "variable_end_string": ">>",
        "comment_start_string": "<#",
    },
}


def check_folder(folder: Folder) -> None:
    """A folder that overrides nothing is a mistake that would otherwise pass in silence."""
    if folder is None:
        return
    if not Path(folder).is_dir():
        raise InputError(f"There is no folder of templates {quoted(os.fspath(folder))}.")
    import jinja2

    ours = jinja2.FileSystemLoader(BUILT_IN).list_templates()
    theirs = jinja2.FileSystemLoader(folder).list_templates()
    if set(ours).isdisjoint(theirs):
        raise InputError(
            f"No file in {quoted(os.fspath(folder))} has the name of a template. "
            + suggestion(theirs[0] if theirs else "", ours)
        )


def render_template(name: str, folder: Folder, /, **variables: object) -> str:
    import jinja2  # here, since a run that writes only JSON has no need of it
    from markupsafe import Markup

    check_folder(folder)
    folders = [*([Path(folder)] if folder else []), BUILT_IN]
    built_in = jinja2.PrefixLoader({"builtin": jinja2.FileSystemLoader(BUILT_IN)})
    own: Any = _NOT_MARKUP.get(Path(name).suffix, {})
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(folders), built_in]),
        autoescape=not own,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **own,
    )

    def find(file: str) -> Path:
        for path in (each / file for each in folders):
            if path.is_file():
                return path
        raise jinja2.TemplateNotFound(file)

    def asset(file: str) -> str:
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        return data_uri(kind, find(file).read_bytes())

    def verbatim(file: str) -> Markup:
        return Markup(find(file).read_text(encoding="utf-8-sig"))

    environment.globals.update(asset=asset, verbatim=verbatim, zip=zip)
    try:
        return environment.get_template(name).render(variables)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.message}") from error
    except jinja2.TemplateNotFound as error:
        raise InputError(
            f"A template asks for {quoted(error.name)}, which is not there."
        ) from error
    except jinja2.TemplateError as error:
        raise InputError(f"A template cannot be filled in: {error}.") from error


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
