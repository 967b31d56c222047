"""The kinds of count that a set of rows can have."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from confusion._base.frozen import FrozenMap
from confusion._base.labels import Classes, Label
from confusion._counts.answers import Answers
from confusion._counts.cells import Cells
from confusion._counts.class_rankings import Rankings
from confusion._counts.confidence import Confidence
from confusion._counts.decisions import Decisions, Standings
from confusion._counts.labelsets import LabelSets, PairedSets
from confusion._counts.losses import Losses
from confusion._counts.matrix import Matrix
from confusion._counts.paired import Paired
from confusion._counts.plain_count import PlainCount
from confusion._counts.score_pairs import ScorePairs
from confusion._counts.scores import Scores, scores_of

AnyCount: TypeAlias = (
    Matrix | Paired | Scores | LabelSets | PairedSets | Losses | Confidence | Rankings | PlainCount
)


# These are `NO_CLASS` where they are invalid or, for the last, where a row has no trusted label.
ANSWER_COLUMNS = ("predicted", "baseline", "answer", "verdict", "trusted")
LABEL_COLUMNS = ("actual", "class", "decision", *ANSWER_COLUMNS)
# The type of each part of a key, for opening a stored result. Any other is a whole number.
KEY_TYPES: Mapping[str, Any] = {
    **dict.fromkeys(["score", "baseline_score", "exact_score", "level"], float),
    **dict.fromkeys(["class", "decision"], Label),
    **dict.fromkeys(["actual", *ANSWER_COLUMNS], Label | None),
    **dict.fromkeys(["name", "outcome_of_match", "object_size", "detection"], str),
}


@dataclass(frozen=True)
class Kind:
    """How one kind of count is keyed, built and stored. Each is `Cells` with some facts."""

    key: str  # its name in a `Sample`
    columns: tuple[str, ...]  # what a cell's key is made of. Rows that have them all are counted
    stored_as: str | None  # its key in a stored slice; the matrix lies in the slice itself
    # From the classes, the cells, the positive class and the `facts`.
    build: Callable[[Classes, Cells[Any], Label | None, Mapping[str, Any]], AnyCount]
    facts: Callable[[Any], Mapping[str, object]] = lambda count: {}
    # Further cells, with their columns. Each is an attribute of the count, and a fact for `build`.
    parts: Mapping[str, tuple[str, ...]] = FrozenMap()
    has_blocks: bool = True  # whether it is also kept for each block of clusters

    has_strata: bool = False  # whether it is also kept for each stratum of a labelled sample


def _cells_alone(make: Callable[[Classes, Cells[Any]], AnyCount]) -> Callable[..., AnyCount]:
    """The `build` of a kind that has no facts."""
    return lambda classes, cells, *_: make(classes, cells)


def _scores(
    classes: Classes, cells: Cells[Any], positive: Label | None, facts: Mapping[str, Any]
) -> Scores:
    return scores_of(classes, cells, positive, facts["threshold"], facts["grid_bits"])


KINDS = (
    Kind("matrix", ("actual", "predicted"), None, _cells_alone(Matrix), has_strata=True),
    Kind(
        "labelsets",
        ("tp", "fp", "fn"),
        "label_counts",
        lambda classes, cells, _, facts: LabelSets(
            classes, cells, facts["outcomes"], facts["instead"], facts["unknown"]
        ),
        parts={
            "outcomes": ("class", "outcome"),
            "instead": ("class", "class"),
            "unknown": ("class",),
        },
    ),
    Kind(
        "paired_sets",
        ("tp", "fp", "fn") * 2,
        "paired_label_counts",
        lambda classes, cells, _, facts: PairedSets(
            classes, cells, facts["marks"], facts["unknown"]
        ),
        parts={"marks": ("class", "marks"), "unknown": ("class",)},
    ),
    Kind("decisions", ("decision",), "decision_counts", _cells_alone(Decisions)),
    Kind(
        "standings",
        ("standing",),
        "standing_counts",
        lambda classes, cells, _, facts: Standings(classes, cells, facts["median"]),
        lambda standings: {"median": standings.median},
    ),
    Kind("spread", ("exact_score",), "spread_counts", _cells_alone(PlainCount)),
    Kind("answers", ("actual", "answer"), "answer_counts", _cells_alone(Answers), has_strata=True),
    Kind(
        "paired",
        ("actual", "predicted", "baseline"),
        "paired",
        _cells_alone(Paired),
        has_strata=True,
    ),
    Kind(
        "scores",
        ("score", "actual"),
        "score_counts",
        _scores,
        lambda scores: {"threshold": scores.threshold, "grid_bits": scores.grid_bits},
    ),
    Kind(
        "baseline_scores",
        ("baseline_score", "actual"),
        "baseline_score_counts",
        _scores,
        lambda scores: {"grid_bits": scores.grid_bits},
    ),
    Kind(
        "score_pairs",
        ("score", "baseline_score", "side"),
        "score_pair_counts",
        lambda classes, cells, _, facts: ScorePairs(classes, cells, facts["grids"]),
        lambda pairs: {"grids": pairs.grid_bits},
        has_blocks=False,
    ),
    Kind(
        "models",
        ("model", "actual", "predicted"),
        "model_counts",
        _cells_alone(PlainCount),
        has_strata=True,
    ),
    Kind(
        "wins",
        ("winner", "loser", "actual"),
        "win_counts",
        _cells_alone(PlainCount),
        has_strata=True,
    ),
    Kind(
        "verdicts", ("verdict", "predicted", "trusted"), "verdict_counts", _cells_alone(PlainCount)
    ),
    Kind(
        "matches",
        ("outcome_of_match", "object_size", "actual", "predicted"),
        "match_counts",
        _cells_alone(PlainCount),
    ),
    Kind(
        "detections", ("detection",), "detection_counts", _cells_alone(PlainCount), has_blocks=False
    ),
    Kind(
        "losses",
        ("likelier", "tied"),
        "loss_counts",
        lambda classes, cells, _, facts: Losses(classes, cells, facts["sums"]),
        parts={"sums": ("name", "moment")},
    ),
    Kind(
        "confidence",
        ("level", "side", "right"),
        "confidence_counts",
        lambda classes, cells, _, facts: Confidence(classes, cells, facts["sums"]),
        parts={"sums": ("bin", "side")},
    ),
    Kind(
        "rankings",
        ("class", "level", "own"),
        "ranking_counts",
        lambda classes, cells, _, facts: Rankings.from_stored(classes, cells, facts),
        lambda rankings: rankings.stored_facts,
        parts={"predicted": ("class",)},
    ),
)


def respelled_count(
    key: str, count: Any, classes: Classes, changes: Mapping[Any, Label]
) -> AnyCount:
    """A count of the kind `key`, with some labels spelled anew. Their order must stay the same."""
    kind = next(kind for kind in KINDS if kind.key == key)

    def respelled(cells: Cells[Any], columns: tuple[str, ...]) -> Cells[Any]:
        return cells.regroup(
            lambda cell: tuple(
                changes.get(part, part) if column in LABEL_COLUMNS else part
                for column, part in zip(columns, cell, strict=True)
            )
        )

    parts = {"tallies": kind.columns, **kind.parts}.items()
    new = {name: respelled(getattr(count, name), columns) for name, columns in parts}
    result: AnyCount = replace(count, classes=classes, **new)
    if isinstance(result, Scores):
        return replace(result, positive=changes.get(result.positive, result.positive))
    return result
