"""Jinja2: where templates are found, and how users' text stays text in each format."""

import base64
import mimetypes
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from confusion._base.errors import InputError, suggestion
from confusion._base.text import quoted
from confusion.report._escaping import markdown_text, tex_text

if TYPE_CHECKING:
    import jinja2

Folder: TypeAlias = str | os.PathLike[str] | None

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the templates inside the package; a checkout has them beside it.
BUILT_IN = next(p for p in (_PACKAGE / "_templates", _PACKAGE.parent / "templates") if p.is_dir())
# Jinja2's options for the formats that it cannot escape itself, by the template's suffix.
_OPTIONS_BY_SUFFIX: dict[str, dict[str, Any]] = {
    ".md": {"finalize": markdown_text},
    ".tex": {  # Jinja2's usual delimiters clash with TeX's braces and per cent signs
        "finalize": tex_text,
        "block_start_string": "<%",
        "block_end_string": "%>",
        "variable_start_string": "<<",
        "variable_end_string": ">>",
        "comment_start_string": "<#",
    },
}


def check_folder(folder: Folder) -> None:
    """Raise if the folder is missing or overrides nothing, which would otherwise go unnoticed."""
    if folder is None:
        return
    if not Path(folder).is_dir():
        raise InputError(f"There is no folder of templates {quoted(os.fspath(folder))}.")
    import jinja2

    built_in_names = jinja2.FileSystemLoader(BUILT_IN).list_templates()
    user_names = jinja2.FileSystemLoader(folder).list_templates()
    if set(built_in_names).isdisjoint(user_names):
        raise InputError(
            f"No file in {quoted(os.fspath(folder))} has the name of a template. "
            + suggestion(user_names[0] if user_names else "", built_in_names)
        )


def render_template(name: str, folder: Folder, /, **variables: object) -> str:
    """Fill in the template `name`, taken from the user's `folder` if it is there, or else ours."""
    import jinja2  # here, since a run that writes only JSON has no need of it

    check_folder(folder)
    environment = _environment(Path(name).suffix, folder)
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


def _environment(suffix: str, user_folder: Folder) -> "jinja2.Environment":
    import jinja2
    from markupsafe import Markup

    folders = [Path(user_folder), BUILT_IN] if user_folder else [BUILT_IN]
    built_in = jinja2.PrefixLoader({"builtin": jinja2.FileSystemLoader(BUILT_IN)})
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.FileSystemLoader(folders), built_in]),
        autoescape=suffix not in _OPTIONS_BY_SUFFIX,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **_OPTIONS_BY_SUFFIX.get(suffix, {}),
    )

    def find(file: str) -> Path:
        for folder in folders:
            if (folder / file).is_file():
                return folder / file
        raise jinja2.TemplateNotFound(file)

    def asset(file: str) -> str:
        media_type = mimetypes.guess_type(file)[0] or "application/octet-stream"
        return data_uri(media_type, find(file).read_bytes())

    def verbatim(file: str) -> Markup:
        return Markup(find(file).read_text(encoding="utf-8-sig"))

    environment.globals.update(asset=asset, verbatim=verbatim, zip=zip)
    return environment


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
