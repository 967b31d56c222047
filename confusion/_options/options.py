"""All the options as one value."""

from dataclasses import dataclass

from confusion._base.errors import InputError
from confusion._base.labels import Label
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.option import option
from confusion._options.reading import ELSEWHERE, GROUPS, SAMPLE
from confusion._options.settings import MIN_COUNT, Settings


@dataclass(frozen=True, kw_only=True)
class Options(Settings, EvaluationReading):
    """The keywords of `frames.evaluate`, the flags of `confusion report` and the keys of a job."""

    min_count: int | None = option(  # type: ignore[assignment]
        None,
        f"A rate over fewer rows is shown, but sets no gap. Default: {MIN_COUNT}, or with "
        "--no-actual 0.",
        GROUPS,
        "ROWS",
    )

    truth: object = option(
        None,
        "A file with the actual classes, which --on matches to the predictions. Can be repeated.",
        ELSEWHERE,
        "FILE",
        written=list[str],
    )

    sizes: object = option(
        None,
        "The input holds only the sample, and this table has the strata's columns and their sizes.",
        SAMPLE,
        "FILE",
        written=str,
    )

    def __post_init__(self) -> None:
        if self.truth is not None and not (self.on or self.boxes):
            raise InputError("--truth is matched to the predictions by a key. Name it with --on.")
        if self.on and self.truth is None:
            raise InputError("--on names the key of another table. Name that table with --truth.")
        is_coco = self.boxes and self.truth is not None and not self.on
        if is_coco and self.box_format not in (None, "xywh"):
            raise InputError("COCO's boxes are xywh, so its files take no other --box-format.")
        if self.boxes and not (is_coco or self.box_format):
            raise InputError(
                "The same four numbers are different boxes in each format, so name yours with "
                "--box-format xyxy, xywh or cxcywh. For COCO's results, name its instances as "
                "--truth."
            )
        if self.min_count is None:
            object.__setattr__(self, "min_count", 0 if self.no_actual else MIN_COUNT)
        Settings.__post_init__(self)
        EvaluationReading.__post_init__(self)
        self.references(self.by)  # raises if --reference names a column that is not among them

    @property
    def expected_class(self) -> Label | None:
        """The class that is known to exist, though a day may lack it."""
        return self.favourable if self.positive is None and self.no_actual else self.positive
