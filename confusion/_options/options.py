"""All the options as one value."""

from dataclasses import dataclass

from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Options(Settings, EvaluationReading):
    """The keywords of `frames.evaluate`, the flags of `confusion report` and the keys of a job."""

    def __post_init__(self) -> None:
        EvaluationReading.__post_init__(self)
        Settings.__post_init__(self)
