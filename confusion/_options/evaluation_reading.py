"""The options that say how rows become all the counts of an evaluation."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from confusion._arrays.boxes import BACKGROUND, DEFAULT_IOU, BoxFormat, check_iou
from confusion._arrays.spans import OUTSIDE
from confusion._arrays.tags import Scheme
from confusion._base.calendar import Every
from confusion._base.errors import InputError, UsageError
from confusion._base.floats import as_written
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label, as_text
from confusion._base.text import quoted
from confusion._counts.row_type import RowType
from confusion._options.option import as_tuple, option
from confusion._options.reading import (
    ELSEWHERE,
    GROUPS,
    LABELS,
    MODELS,
    OBJECTS,
    SAMPLE,
    SCORES,
    WHERE,
    GroupReading,
    column_name,
    column_names,
    name_columns,
)
from confusion._options.together import check_together


class Filter(NamedTuple):
    """The --where conditions on one column that all have = or all have !=; or one with < or >."""

    column: str
    operator: str
    values: list[str]

    @property
    def is_range(self) -> bool:
        return self.operator not in ("=", "!=")


# The first = settles it, since values such as >50K and columns such as age>65 are common.
_CONDITION = re.compile(r"([^=]*?)([!<>]?=)(.*)|([^<>]*)([<>])(.*)", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class EvaluationReading(GroupReading):
    """What it takes to count everything that an evaluation can hold."""

    on: Sequence[str] = option(
        (),
        "The key that matches each prediction to its row of --truth. Can be repeated.",
        ELSEWHERE,
        "COL",
        written=list[str],
    )
    latest: str | None = option(
        None,
        "Where --truth has several rows for a key, take the highest of this column.",
        ELSEWHERE,
        "COL",
    )
    sampled_by: Sequence[str] = option(
        (),
        "Truth was sought for a random sample within each value of this column. Rows without "
        "truth give each stratum's size. Can be repeated.",
        SAMPLE,
        "COL",
        written=list[str],
    )
    judge: str | None = option(
        None,
        "A cheap, imperfect label for every row, where only a random sample has a trusted one.",
        SAMPLE,
        "COL",
    )
    baseline: str | None = option(
        None, "Another model's predictions for the same rows, to compare with.", MODELS, "COL"
    )
    models: Sequence[str] = option(
        (),
        "One more model's predictions, or a pattern, to rank with the rest. Can be repeated.",
        MODELS,
        "COL",
        flag="model",
        written=list[str],
    )
    baseline_score: str | None = option(
        None, "Another model's scores for the same rows, to compare AUC with.", MODELS, "COL"
    )
    no_actual: bool = option(
        False, "There is no truth: report how often each group is selected.", GROUPS
    )
    where: Sequence[str] = option(
        (),
        "Count only the rows with this value, or with != those without it. Numbers and "
        "dates also take <, <=, > and >=. Can be repeated.",
        WHERE,
        "COL=VALUE",
        written=list[str],
    )
    bins: Mapping[str, Sequence[float]] = option(
        FrozenMap(),
        "Break the results down by ranges of a number. Each holds its lower edge.",
        WHERE,
        "COL=25,45,65",
        written=list[str],
    )
    explore: Sequence[str] = option(
        (),
        "A column, or a pattern such as '*', to search for weak slices. Can be repeated.",
        WHERE,
        "COL",
        written=list[str],
    )
    time: str | None = option(None, "A column of dates, for a trend and its shifts.", WHERE, "COL")
    every: Every = option("day", "The length of a period.", WHERE)
    id: str | None = option(
        None, "A column of ids, of which five are kept for each confusion and slice.", WHERE, "COL"
    )
    multilabel: bool = option(
        False,
        "A row can have several labels: in lists, or in 0/1 columns named by patterns such as "
        "--actual 'true_*'.",
        LABELS,
    )
    split: str | None = option(
        None, "Several labels are joined by this in one cell. Implies --multilabel.", LABELS, "TEXT"
    )
    invalid: Literal["error", "wrong", "drop"] | None = option(
        None, "What to do with a prediction that is missing, or is none of the classes.", LABELS
    )
    relabel: Mapping[Any, Any] = option(
        FrozenMap(),
        "Rename a class; those with one new name are merged. Can be repeated.",
        LABELS,
        "OLD=NEW",
        written=list[str],
    )
    score: str | None = option(
        None, "A column of scores for two classes, where higher means positive.", SCORES, "COL"
    )
    reverse_score: bool = option(
        False,
        "A lower --score means positive, as with scorecard points. So does one at the --threshold.",
        SCORES,
    )
    probabilities: Sequence[str] = option(
        (),
        "The columns of each class's probability, such as 'p_*'; or repeat it. Or one column: of "
        "lists in the order of --label, or for the positive class.",
        SCORES,
        "PATTERN",
        written=list[str],
    )
    logits: bool = option(False, "The --probabilities are logits.", SCORES)
    confidence: str | None = option(
        None, "A column of the model's confidence in its own prediction.", SCORES, "COL"
    )
    threshold: float | None = option(
        None,
        "A score at or above this is positive. For scores within 0 to 1, the default is 0.5.",
        SCORES,
        "T",
    )

    background: Label | None = option(
        None,
        'For matched objects: the label that means "nothing here". It is no class.',
        OBJECTS,
        "LABEL",
    )
    spans: bool = option(
        False,
        "Count whole entities, from sequences of tags or from lists of label, start and end.",
        OBJECTS,
    )
    sequence: str | None = option(
        None, "With one token a row: the column that says which sentence it is in.", OBJECTS, "COL"
    )
    scheme: Scheme = option(
        "conll",
        "How tags mark spans. conll is lenient, as conlleval is; the others are strict.",
        OBJECTS,
    )
    boxes: bool = option(
        False,
        "Count detected boxes, from COCO's results and its --truth, or from lists of label, box "
        "and score.",
        OBJECTS,
    )
    iou: float = option(DEFAULT_IOU, "The least overlap at which two boxes match.", OBJECTS, "X")
    box_format: BoxFormat | None = option(
        None, "What a box's four numbers are. COCO's files need none.", OBJECTS
    )
    # Kept here only with `spans`, whose tags they may name. `Settings` has the flag.
    names: Mapping[Any, str] = option(FrozenMap(), "The tag that each number stands for.", LABELS)

    def __post_init__(self) -> None:
        super().__post_init__()
        name_columns(
            self,
            "baseline",
            "score",
            "baseline_score",
            "confidence",
            "time",
            "id",
            "latest",
            "judge",
            "sequence",
        )
        self._normalise_where_and_bins()
        for name in ("probabilities", "models", "on", "sampled_by"):
            object.__setattr__(self, name, column_names(getattr(self, name), name))
        self._normalise_labels()
        check_together(self)
        check_iou(self.iou)
        self._normalise_threshold()

    def _normalise_threshold(self) -> None:
        if self.threshold is None:
            return
        object.__setattr__(self, "threshold", float(as_written(self.threshold)))
        if not math.isfinite(self.threshold):
            raise InputError(f"A threshold is a finite number, not {self.threshold}.")
        if self.probabilities and not 0 < self.threshold <= 1:
            raise InputError(
                f"--threshold is a probability, also with --logits, so not {self.threshold:g}."
            )

    def _normalise_where_and_bins(self) -> None:
        where: Any = self.where
        if isinstance(where, Mapping):
            where = [
                f"{column}={value}"
                for column, values in where.items()
                for value in as_tuple(values)
            ]
        if not isinstance(self.bins, Mapping):
            raise UsageError("bins= takes a mapping from a column to the edges of its bins.")
        bins = FrozenMap(
            (column_name(column, "bins"), _checked_edges(edges, column))
            for column, edges in self.bins.items()
        )
        # A column with bins is a `by` column, whether or not it is named as one.
        by_columns = {name.strip().casefold() for name in self.by}
        only_binned = [name for name in bins if name.strip().casefold() not in by_columns]
        normalised = {
            "where": tuple(as_text(condition, "where") for condition in as_tuple(where)),
            "bins": bins,
            "by": (*self.by, *only_binned),
            "explore": column_names(self.explore, "explore"),
        }
        for name, value in normalised.items():
            object.__setattr__(self, name, value)
        _ = self.filters  # so that a faulty condition raises before any data is read

    @property
    def row_type(self) -> RowType:
        if self.multilabel:
            return RowType.SEVERAL_LABELS
        if self.background_label is not None:
            return RowType.MATCHED_OBJECT
        return RowType.DECISION if self.no_actual else RowType.ONE_LABEL

    @property
    def matches_objects(self) -> bool:
        return self.spans or self.boxes

    @property
    def holds_lists(self) -> bool:
        """Whether the actual and the predicted column are read row by row, and not grouped by."""
        return self.multilabel or self.matches_objects

    @property
    def background_label(self) -> Label | None:
        if self.background is None and self.matches_objects:
            return OUTSIDE if self.spans else BACKGROUND
        return self.background

    def oriented(self, score: float) -> float:
        """Turns a score from the user's scale to that of the counts, or back.

        In the counts a higher score always means positive, so reversed ones are negated.
        """
        return 0.0 - score if self.reverse_score else score

    @property
    def is_sampled(self) -> bool:
        """Whether the rows that have truth stand for a larger population."""
        return bool(self.sampled_by or self.judge)

    @property
    def filters(self) -> list[Filter]:
        """The conditions of `where`, parsed and gathered by column."""
        filters: list[Filter] = []
        for text in self.where:
            condition = _parsed(text)
            alike = [known for known in filters if known[:2] == condition[:2]]
            if alike and not condition.is_range:
                alike[0].values.extend(condition.values)
            else:
                filters.append(condition)
        return filters

    def _normalise_labels(self) -> None:
        if not isinstance(self.relabel, Mapping):
            raise UsageError("relabel= takes a mapping from each old label to its new one.")
        names = (
            (as_text(old, "relabel"), as_text(new, "relabel")) for old, new in self.relabel.items()
        )
        object.__setattr__(self, "relabel", FrozenMap(names))
        object.__setattr__(self, "names", FrozenMap(self.names))
        object.__setattr__(self, "multilabel", self.multilabel or self.split is not None)
        if self.split == "":
            raise InputError("--split needs the text that joins the labels, such as ';'.")


def _parsed(text: str) -> Filter:
    if match := _CONDITION.fullmatch(text):
        column, operator, value = (part.strip() for part in match.groups() if part is not None)
        condition = Filter(column, operator, [value])
        if column and (value or not condition.is_range):
            return condition
    raise InputError(
        f"Cannot read --where {quoted(text)}. Write it like site=north, site!=north or age>=18."
    )


def _checked_edges(written: Sequence[float], column: str) -> tuple[float, ...]:
    try:
        edges = tuple(map(float, as_tuple(written)))
    except (TypeError, ValueError):
        edges = ()
    are_rising = sorted(set(edges)) == list(edges)
    if not (edges and all(map(math.isfinite, edges)) and are_rising):
        raise InputError(f"The bins of {quoted(column)} need rising numbers, as in age=25,45,65.")
    return edges
