"""Findings: a pure, ranked function of an evaluation. Each file finds one family of them."""

from confusion._features.classes import findings as of_classes
from confusion._features.groups import findings as of_groups
from confusion._features.models import findings as of_models
from confusion._features.overall import findings as of_overall
from confusion._features.scores import findings as of_scores
from confusion._features.time import findings as of_time
from confusion._result.evaluation import Evaluation
from confusion._result.records import Finding

# Gravest first. Each function yields its own findings in order of gravity.
_FINDERS = (
    of_overall.too_little,
    of_overall.no_better_than_majority,
    of_classes.never_predicted,
    of_models.regressions,
    of_models.against_baseline,
    of_time.changed,
    of_groups.impact,
    of_groups.clearest_gaps,
    of_classes.worst_classes,
    of_overall.rows_excluded,
    of_classes.dominant_confusion,
    of_classes.uneven_classes,
    of_classes.never_actual,
    of_scores.cheaper_threshold,
    of_groups.other_gaps,
    of_groups.small_groups,
)


def findings(evaluation: Evaluation) -> tuple[Finding, ...]:
    return tuple(finding for finder in _FINDERS for finding in finder(evaluation))
