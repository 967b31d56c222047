"""Writing a command's outputs: all are checked first, and made before any is written."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._options.evaluation_reading import EvaluationReading
from confusion._store.atomic import refuse_overwriting, write_all
from confusion._store.history import keep_replaced
from confusion._store.places import Place
from confusion.report._exports.figure import load_matplotlib
from confusion.report._exports.pdf import NoPangoError
from confusion.report._ownership import refuse_replacing_data
from confusion.report._render import Look, Reportable, render, renderer_for
from confusion.report._templates import check_folder


@dataclass(frozen=True)
class Written:
    """The files that were written. If the PDFs could not be, `no_pdf` says why."""

    paths: Sequence[Place]
    warnings: Sequence[str]
    no_pdf: str | None


def check_outputs(
    outputs: Sequence[Place],
    inputs: Sequence[Place],
    templates: Path | None,
    *,
    has_rules: bool,
    reading: EvaluationReading,
) -> None:
    """Refuse what can be refused before the long read."""
    check_folder(templates)
    refuse_overwriting(outputs, inputs)
    refuse_replacing_data(outputs)
    for path in outputs:
        renderer_for(path)
        if path.suffix.casefold() in (".png", ".svg"):
            if not reading.row_type.has_matrix:
                raise InputError(
                    f"{quoted(str(path))} would show a confusion matrix, and with "
                    f"{'--multilabel' if reading.multilabel else '--no-actual'} there is none."
                )
            load_matplotlib()
        if path.suffix.casefold() == ".xml" and not has_rules:
            raise InputError(
                f"{quoted(str(path))} would list the checks of a job's rules, and there are none. "
                "See `confusion run`."
            )


def write_outputs(
    evaluation: Reportable,
    outputs: Sequence[Place],
    look: Look,
    stored_as: Place | None = None,
) -> Written:
    """Render every output, and then write them all.

    `stored_as` is the result's place in a history. A result that is already there is first copied
    to the history's folder of replaced results.
    """
    paths = [*outputs, stored_as] if stored_as else outputs
    contents = {}
    no_pdf = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        for path in dict.fromkeys(paths):
            try:
                contents[path] = render(evaluation, path, look)
            except NoPangoError as error:
                no_pdf = str(error)
    if stored_as:
        write_all(contents, partial(keep_replaced, stored_as, contents[stored_as]))
    else:
        write_all(contents)
    texts = [str(warning.message) for warning in caught if warning.category is UserWarning]
    return Written(list(contents), list(dict.fromkeys(texts)), no_pdf)
