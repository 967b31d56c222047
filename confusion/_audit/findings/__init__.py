"""Findings: a pure, ranked function of an evaluation. Each file finds one family of them."""

from confusion._audit.evaluation import Evaluation
from confusion._audit.findings import of_classes, of_groups, of_models, of_whole
from confusion._audit.records import Finding

# Gravest first. Each function yields its own findings in order of gravity.
_FINDERS = (
    of_whole.too_little,
    of_whole.no_better_than_majority,
    of_classes.never_predicted,
    of_models.regressions,
    of_models.against_baseline,
    of_models.changed,
    of_groups.impact,
    of_groups.clearest_gaps,
    of_classes.worst_classes,
    of_whole.rows_excluded,
    of_classes.dominant_confusion,
    of_classes.uneven_classes,
    of_classes.never_actual,
    of_models.cheaper_threshold,
    of_groups.other_gaps,
    of_groups.small_groups,
)


def findings(evaluation: Evaluation) -> tuple[Finding, ...]:
    return tuple(finding for finder in _FINDERS for finding in finder(evaluation))
