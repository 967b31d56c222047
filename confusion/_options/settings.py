"""The options that say how counts become an evaluation."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.frozen import FrozenMap
from confusion._base.labels import Label, as_label, as_text, match, spelling_key
from confusion._base.text import listing, quoted
from confusion._counts.matrix import Axis
from confusion._metrics.catalogue import resolve
from confusion._metrics.diagnostic import expected_cost
from confusion._metrics.rates import scoring_rate, selection_rate
from confusion._metrics.types import CountsMetric, Metric
from confusion._options.option import as_tuple, check_choices, named_texts, option
from confusion._options.reading import GROUPS, LABELS, SCORES
from confusion._stats.estimate import check_level
from confusion._stats.estimator import Estimator, Method

Paper: TypeAlias = Literal["a4", "letter"]
MIN_COUNT = 30
# More sections of --help.
STATISTICS = "Statistics"
REPORT = "Report"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What to measure, how sure to be, and how the report should look."""

    positive: Label | None = option(
        None,
        "The class that the model looks for. Only 0/1, false/true and no/yes have a default.",
        LABELS,
        "LABEL",
    )
    names: Mapping[Any, str] = option(
        FrozenMap(),
        "A file of label,name rows that names the classes.",
        LABELS,
        "FILE",
        written=Path,
    )
    metrics: Sequence[Metric | str] = option(
        (),
        "One more metric, such as 'fbeta(2)'. Can be repeated; see `confusion metrics`.",
        STATISTICS,
        "NAME",
        flag="metric",
        written=list[str],
    )
    level: float = option(0.95, "The confidence level of intervals and tests.", STATISTICS, "LEVEL")
    interval: Method = option("wilson", "The interval for proportions.", STATISTICS)
    # `Options` has the flag, since the default there follows --no-actual.
    min_count: int = option(MIN_COUNT, "A rate over fewer rows is not compared.", GROUPS, "ROWS")
    min_share: float = option(
        0.0, "A group under this share of the rows is never the reference.", GROUPS, "SHARE"
    )
    favourable: Label | None = option(
        None, "The prediction that people want: adds selection rates.", GROUPS, "LABEL"
    )
    reference: Sequence[str] = option(
        (),
        "The group that gaps and ratios are measured from. Repeat it for each --by column.",
        GROUPS,
        "COL=VALUE",
        written=list[str],
    )
    cost_fp: float | None = option(None, "What one false positive costs.", SCORES, "X")
    cost_fn: float | None = option(None, "What one false negative costs.", SCORES, "Y")
    keep: Mapping[str, float] = option(
        FrozenMap(),
        "Find the best threshold that keeps a metric this good, such as recall=0.95.",
        SCORES,
        "METRIC=VALUE",
        written=list[str],
    )
    title: str | None = option(None, "The report's title.", REPORT, "TEXT")
    summary: str | None = option(
        None,
        "The author's purpose, limits and conclusion, in Markdown, to put at the front.",
        REPORT,
        "FILE.md",
        written=Path,
    )
    as_of: datetime.date | None = option(
        None, "The report's date; by default, today.", REPORT, "DATE"
    )
    display_rows: Axis = option("actual", "Which classes are the rows of a matrix.", REPORT)
    paper: Paper = option("a4", "The size of the PDF's pages.", REPORT)
    about: Mapping[str, str] = option(
        FrozenMap(),
        "A fact to print in the report, such as the data's source. Can be repeated.",
        REPORT,
        "KEY=TEXT",
        written=list[str],
    )

    def __post_init__(self) -> None:
        self._check_settings()
        self._normalise_settings()

    def _check_settings(self) -> None:
        check_choices(self)
        check_level(self.level)
        if self.min_count < 0 or self.min_count % 1:
            raise InputError(f"min_count is a whole number of rows, not {self.min_count}.")
        if not 0 <= self.min_share <= 1:
            raise InputError(f"min_share lies from 0 to 1, such as 0.02, not {self.min_share}.")
        if (self.cost_fp is None) != (self.cost_fn is None):
            raise InputError("Give both --cost-fp and --cost-fn: only their ratio means anything.")
        if not isinstance(self.names, Mapping):
            raise UsageError("names= takes a mapping from each label to its name.")

    def _normalise_settings(self) -> None:
        """Give each field one immutable form, however it was passed."""
        normalised = {
            "names": FrozenMap(
                (as_label(label, "names"), as_text(name, "names"))
                for label, name in self.names.items()
            ),
            "metrics": as_tuple(self.metrics),
            "keep": FrozenMap(
                (resolve(metric).name, float(limit)) for metric, limit in self.keep.items()
            ),
            "about": FrozenMap(named_texts(self.about, "about", "source=our own records")),
            "reference": tuple(map("=".join, named_texts(self.reference, "reference", "sex=Male"))),
            "as_of": self.as_of and as_date(self.as_of),
            "title": self.title and as_text(self.title, "title"),
            "min_count": int(self.min_count),
            "min_share": float(self.min_share),
            "cost_fp": None if self.cost_fp is None else float(self.cost_fp),
            "cost_fn": None if self.cost_fn is None else float(self.cost_fn),
        }
        for name, value in normalised.items():
            object.__setattr__(self, name, value)
        for name in ("positive", "favourable"):
            object.__setattr__(self, name, self._label_named(getattr(self, name)))

    def _label_named(self, wanted: Label | None) -> Label | None:
        """A class can be given by its name in `names`, unless that text is also a label there."""
        if wanted is None or match(wanted, self.names) is not None:
            return wanted
        key = spelling_key(wanted)
        labels = [label for label, name in self.names.items() if spelling_key(name) == key]
        if len(labels) > 1:
            raise InputError(
                f"{quoted(wanted)} is the name of {listing(map(quoted, labels))}. Give the label."
            )
        return labels[0] if labels else wanted

    @property
    def cost_metric(self) -> CountsMetric | None:
        if self.cost_fp is None or self.cost_fn is None:
            return None
        return expected_cost(fp=self.cost_fp, fn=self.cost_fn)

    @property
    def estimator(self) -> Estimator:
        return Estimator(self.level, self.interval)

    def references(self, by: Sequence[str]) -> dict[str, str]:
        """The reference group of each of these columns that has one."""
        columns = {name.strip().casefold(): name for name in by}
        references = {}
        for text in self.reference:
            name, _, value = text.partition("=")
            if name.casefold() not in columns:
                raise InputError(
                    f"--reference names {quoted(name)}, which is no --by column. "
                    + suggestion(name, by)
                )
            references[columns[name.casefold()]] = value
        return references

    def label_for(self, metric: Metric) -> Label | None:
        """The class that a metric of one class stands for, where none is named."""
        if self.favourable is not None and metric in (selection_rate, scoring_rate):
            return self.favourable
        return self.positive if metric.of_one_class else None


def as_date(value: object) -> datetime.date:
    if isinstance(value, datetime.date):
        return datetime.date(value.year, value.month, value.day)
    try:
        return datetime.date.fromisoformat(str(value))
    except ValueError:
        raise InputError(f"{quoted(value)} is no date. Write it like 2026-03-31.") from None
