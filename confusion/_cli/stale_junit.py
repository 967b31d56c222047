"""When a job cannot run, its JUnit file must say so, or CI goes on showing the last green one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from confusion._base.errors import InputError
from confusion._base.placeholders import has_date
from confusion._cli.errors import explain
from confusion._store.atomic import write_all
from confusion._store.places import Place
from confusion.report._exports.junit import could_not_run, is_junit


@contextmanager
def junit_on_error(outputs: Sequence[Place], *, creates: bool) -> Iterator[None]:
    """On any error, each .xml output becomes one test case with that error.

    It replaces only JUnit files, since the error may be that an output is also an input. Unless it
    `creates`, an output that does not exist yet is not written.
    """
    try:
        yield
    except BaseException as error:
        for path in outputs:
            with suppress(InputError, OSError):  # the first error is the one to report
                if _should_hold_error(path, creates=creates):
                    write_all({path: could_not_run(explain(error)).encode()})
        raise


def _should_hold_error(path: Place, *, creates: bool) -> bool:
    if path.suffix.casefold() != ".xml":
        return False
    if path.exists():
        return is_junit(path)
    return creates and not has_date(str(path))
