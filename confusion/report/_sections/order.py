"""The sections that follow the summary, in order."""

from collections.abc import Callable
from typing import Any, NamedTuple

from confusion._counts.decisions import NO_TRUTH
from confusion._metrics.needs import BY_LABEL
from confusion._result.evaluation import Evaluation
from confusion.report._sections.classes import class_tables
from confusion.report._sections.comparison import comparison_tables
from confusion.report._sections.diagnostic import diagnostic_tables
from confusion.report._sections.flow import flow_tables
from confusion.report._sections.groups import breakdown_views
from confusion.report._sections.invalid import invalid_tables
from confusion.report._sections.method import method_view, metrics_table
from confusion.report._sections.multilabel import multilabel_tables
from confusion.report._sections.objects import matching_tables
from confusion.report._sections.probabilities import probabilities_view
from confusion.report._sections.rules import rule_views, trend_view
from confusion.report._sections.sampling import sampling_view
from confusion.report._sections.scores import scores_view
from confusion.report._sections.selection import selection_view
from confusion.report._sections.several_models import ranking_tables
from confusion.report._sections.slices_and_shifts import slices_and_shifts_view
from confusion.report._sections.summary import other_findings, separate_matrix
from confusion.report._table import RowLimits


class Section(NamedTuple):
    """A section is shown if the rows have a kind of count in `needs`, and its view is not empty."""

    template: str  # the file is sections/TEMPLATE.html
    heading: str
    attribute: str  # templates reach the view as page.ATTRIBUTE
    view: Callable[[Evaluation, RowLimits], Any]
    needs: tuple[str, ...] = ()


SECTIONS = (
    Section(
        "classes", "Error and F-score by class, worst first", "classes", class_tables, BY_LABEL
    ),
    Section("matching", "How the errors come about", "matching", matching_tables),
    Section("matrix", "Confusion matrix", "matrix_section", separate_matrix, ("matrix",)),
    Section("sampling", "The labelled sample", "sampling", sampling_view),
    Section("selection", "Selection and impact ratios", "selection", selection_view, NO_TRUTH),
    Section(
        "diagnostic", "Sensitivity and specificity", "diagnostic", diagnostic_tables, ("matrix",)
    ),
    Section("multilabel", "Counts by label", "multilabel", multilabel_tables, ("labelsets",)),
    Section("invalid", "Invalid answers", "invalid", invalid_tables, ("answers",)),
    Section("findings", "Further findings", "other_findings", other_findings),
    Section("rules", "Rules", "rules", rule_views),
    Section("trend", "Trend", "trend", trend_view),
    Section("slices_and_shifts", "Where and when", "slices_and_shifts", slices_and_shifts_view),
    Section("comparison", "Against the baseline model", "comparison", comparison_tables),
    Section("ranking", "Several models", "ranking", ranking_tables, ("wins",)),
    Section("scores", "Scores and thresholds", "scores", scores_view, ("scores",)),
    Section("probabilities", "Probabilities", "probabilities", probabilities_view),
    Section("groups", "Groups", "breakdowns", breakdown_views, BY_LABEL),
    Section("flow", "Rows, from read to counted", "flow", flow_tables),
    Section("metrics", "Metrics and their meanings", "metrics", metrics_table),
    Section("method", "Method and provenance", "method", method_view),
)
