"""The questions that an evaluation answers, and how their findings rank."""

from operator import itemgetter

from confusion._evaluate.merging import merged
from confusion._features.classes.analysis import CLASSES
from confusion._features.clusters import CLUSTERS
from confusion._features.costs import COSTS
from confusion._features.decisions import DECISIONS
from confusion._features.diagnostic import DIAGNOSTIC
from confusion._features.groups.analysis import GROUPS
from confusion._features.invalid import INVALID, STRAYS
from confusion._features.models.analysis import AUCS, MODELS
from confusion._features.models.leaderboard import RANKING
from confusion._features.multilabel import MULTILABEL
from confusion._features.objects import MATCHED_OBJECTS
from confusion._features.overall import OVERALL
from confusion._features.probabilities.analysis import CALIBRATION, LOSSES, RANKINGS
from confusion._features.rows import ROWS
from confusion._features.sampling import SAMPLING
from confusion._features.scores.analysis import SCORES
from confusion._features.slices.analysis import SLICES
from confusion._features.time.analysis import TIME
from confusion._result.counted import Note
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis
from confusion._result.records import Finding
from confusion._result.sample import Sample
from confusion._result.summary import MOST_FINDINGS

ANALYSES = (
    ROWS,
    CLUSTERS,
    SAMPLING,
    OVERALL,
    MATCHED_OBJECTS,
    COSTS,
    DECISIONS,
    MULTILABEL,
    INVALID,
    CLASSES,
    GROUPS,
    DIAGNOSTIC,
    MODELS,
    AUCS,
    RANKING,
    SCORES,
    LOSSES,
    CALIBRATION,
    RANKINGS,
    STRAYS,
    SLICES,
    TIME,
)

# The kinds of finding. Those on one line share a rank.
_GRAVEST_FIRST = (
    "uneven_truth unlabelled_stratum",
    "no_rows same_input one_class no_ratios reversed_score",
    "no_better_than_majority",
    "never_predicted",
    "invalid_answers",
    "regression",
    "better_than_baseline worse_than_baseline no_clear_difference",
    "auc_difference cheapest_thresholds",
    "ranking class_difference",
    "dropped",
    "shift changed",
    "cheaper_threshold chosen_threshold",
    "impact_ratio",
    "group_gap",
    "weak_slice",
    "errors_of_matching",
    "worst_class false_alarms",
    "object_size best_threshold",
    "judge_bias",
    "miscalibrated miscalibrated_class",
    "rows_excluded",
    "dominant_confusion",
    "uneven_classes",
    "never_actual",
    "lesser",
    "unclear_ratio",
    "unknown_groups",
    "small_groups",
)
_RANKS = {kind: rank for rank, kinds in enumerate(_GRAVEST_FIRST) for kind in kinds.split()}
_MUCH_EXCLUDED = 0.25  # with more than this share of the rows left out, that finding comes first


def analyses_of(sample: Sample) -> list[Analysis]:
    has_negatives = sample.classes.background is None
    return [
        analysis
        for analysis in ANALYSES
        if sample.has_any(analysis.needs) and (has_negatives or not analysis.needs_negatives)
    ]


def notes(ev: Evaluation) -> list[Note]:
    return [note for analysis in analyses_of(ev.overall) for note in analysis.notes(ev)]


def findings(ev: Evaluation) -> tuple[Finding, ...]:
    """All findings, gravest first. Those of one rank stay in the order in which they were found."""
    ranked: list[tuple[int, Finding]] = []
    analyses = analyses_of(ev.overall)
    if ev.overall.lacks_a_stratum:  # the counts then leave out part of the population
        analyses = [analysis for analysis in analyses if not analysis.needs]
    for analysis in analyses:
        for finder in analysis.finders:
            ranked += ((_RANKS[finding.kind], finding) for finding in finder(ev))
        for finder in analysis.lesser_finders:
            ranked += ((_RANKS["lesser"], finding) for finding in finder(ev))
    ranked.sort(key=itemgetter(0))
    return _with_exclusions_on_page_one(merged([finding for _, finding in ranked]), ev)


def _with_exclusions_on_page_one(findings: list[Finding], ev: Evaluation) -> tuple[Finding, ...]:
    """Move up the finding on rows that were left out, since they cast doubt on all the rest."""
    kinds = [finding.kind for finding in findings]
    if "rows_excluded" not in kinds:
        return tuple(findings)
    position = kinds.index("rows_excluded")
    is_much_excluded = sum(lost.rows for lost in ev.rows.lost) > _MUCH_EXCLUDED * ev.rows.read
    target = 0 if is_much_excluded else MOST_FINDINGS - 1
    if position <= target:
        return tuple(findings)
    if kinds[target] in ("no_rows", "uneven_truth"):  # these are graver still
        target += 1
    reordered = list(findings)
    reordered.insert(target, reordered.pop(position))
    return tuple(reordered)
