"""A query in a database, as an Ibis table or a DuckDB relation, so that it is counted there."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from confusion._base.errors import ConfusionError, InputError
from confusion._base.text import printable, quoted
from confusion._store.missing import no_such_file
from confusion._store.services import (
    ServiceError,
    cause_of,
    in_time,
    missing_extra,
    without_secrets,
)

_IN_A_FILE = ("sqlite", "duckdb")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")


@dataclass(frozen=True)
class DatabaseQuery:
    """`database` is a URL, or $NAME for the environment variable that holds one."""

    database: str = field(repr=False)
    sql: str

    @property
    def url(self) -> str:
        url = self.database
        if variable := _VARIABLE.fullmatch(url):
            name = variable[1] or variable[2]
            url = os.environ.get(name, "")
            if not url:
                raise InputError(f"The database's URL is to be in ${name}, which is not set.")
        if not re.match(r"[\w+]+://", url):
            raise InputError(
                "--database takes a URL, such as postgres://user@host/name, sqlite://file.db or "
                "duckdb://file.duckdb."
            )
        return url

    @property
    def name(self) -> str:
        """What reports call the database."""
        scheme, _, path = self.url.partition("://")
        if scheme in _IN_A_FILE:
            return printable(f"{scheme}://{Path(path).name}")
        return printable(without_secrets(self.url))


@contextmanager
def queried(query: DatabaseQuery, base: Path) -> Iterator[Any]:
    """The query's rows. While this is open, a driver's error becomes ours, without its secrets."""
    url = query.url
    stack = ExitStack()
    try:
        connection = _connect(url, base, stack)
    except ConfusionError:
        raise
    except ImportError:
        raise _missing_driver(url) from None
    except Exception as error:
        raise ServiceError(
            f"Cannot connect to {quoted(query.name)}: {cause_of(error, url)}. Check the URL, the "
            "network and the login."
        ) from None
    try:
        rows = connection.sql(query.sql.strip().removesuffix(";"))
        if rows is None:
            raise InputError("--sql takes a query that gives rows, such as a SELECT.")
        yield rows
    except ConfusionError:
        raise
    except Exception as error:
        text = f"The query failed in {quoted(query.name)}: {cause_of(error, url)}."
        raise ServiceError(text) from None
    finally:
        with suppress(Exception):  # the connection may be what was lost
            stack.close()


def _connect(url: str, base: Path, stack: ExitStack) -> Any:
    """A connection with a method `sql`, which lasts as long as `stack`."""
    scheme, _, name = url.partition("://")
    if scheme == "duckdb":  # Ibis 12 cannot read from DuckDB 2, and Narwhals needs no help there
        import duckdb

        return stack.enter_context(duckdb.connect(_existing(name, base), read_only=True))
    import ibis

    if scheme == "sqlite":
        connection = ibis.sqlite.connect(_existing(name, base))
    else:
        connection = in_time(lambda: ibis.connect(url))
    stack.callback(connection.disconnect)
    return connection


def _existing(name: str, base: Path) -> Path:
    """The path of a database's file, which a driver would create if it were missing."""
    path = base / Path(name).expanduser()
    as_sqlalchemy_means_it = base / name.removeprefix("/")  # with three slashes, it is relative
    for candidate in (path, as_sqlalchemy_means_it):
        if candidate.is_file():
            return candidate
    raise no_such_file(path)


def _missing_driver(url: str) -> InputError:
    scheme = url.partition("://")[0]
    if scheme in (*_IN_A_FILE, "postgres", "postgresql"):
        return missing_extra("--database", "sql")
    return InputError(
        f"{scheme}:// needs its driver. Run: pip install 'confusion-audit[sql]' "
        f"'ibis-framework[{scheme}]'"
    )
