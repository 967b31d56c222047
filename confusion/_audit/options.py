"""All the options as one value."""

from dataclasses import dataclass

from confusion._audit.reading import FullReading
from confusion._audit.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Options(Settings, FullReading):
    """The keywords of `frames.evaluate`, the flags of `confusion report` and the keys of a job."""

    def __post_init__(self) -> None:
        FullReading.__post_init__(self)
        Settings.__post_init__(self)
