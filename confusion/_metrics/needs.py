"""What each family of metrics is computed from, and what to say to a caller who lacks it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from confusion._base.frozen import FrozenMap
from confusion._counts.bundles import Multilabel
from confusion._counts.class_rankings import Rankings
from confusion._counts.confidence import Confidence
from confusion._counts.counts import Counts
from confusion._counts.decisions import Decisions
from confusion._counts.labelsets import LabelSets
from confusion._counts.losses import Losses
from confusion._counts.matrix import Matrix
from confusion._counts.ranked_rows import Ranking
from confusion._counts.scores import Scores

BY_LABEL = ("matrix", "labelsets")  # the kinds that have the four counts of each label
OF_SEVERAL = (
    "With several labels a row it could mean three things: ask for subset_accuracy, hamming_loss "
    "or an average such as micro(f1), macro(f1) or samples(jaccard)."
)


@dataclass(frozen=True, kw_only=True)
class Needs:
    """The counts that a metric is a function of."""

    kinds: tuple[str, ...]  # the keys of `KINDS` that it can be taken from, the best first
    types: tuple[type, ...]  # what its function accepts
    description: str  # completes the sentence "recall needs ..."
    # By the type that a caller passed instead: what to do. {name} stands for the metric's name.
    remedies: Mapping[type, str] = FrozenMap()

    def remedy(self, name: str, passed: object) -> str:
        """What to tell a caller who `passed` the wrong thing to the metric of this name."""
        fitting = (text for kind, text in self.remedies.items() if isinstance(passed, kind))
        return next(fitting, f"It needs {self.description}").replace("{name}", name)


MATRIX = Needs(
    kinds=("matrix",),
    types=(Matrix,),
    description=f"one actual and one predicted class for each row. {OF_SEVERAL}",
    remedies={
        Multilabel: OF_SEVERAL,
        object: "Pass a Matrix or a Counts, such as count(actual=..., predicted=...) gives.",
    },
)
EACH_LABELS_COUNTS = replace(MATRIX, kinds=BY_LABEL, types=(Matrix, LabelSets))
FOUR_COUNTS = replace(
    EACH_LABELS_COUNTS,
    types=(Counts,),
    remedies={
        object: "It describes one class: call {name}(m.counts(label)), per_class({name}, m) or "
        "macro({name})(m)."
    },
)
# "answers" comes first, since the matrix may have turned an invalid answer into a false alarm,
# which is no selection.
PREDICTIONS = replace(
    FOUR_COUNTS,
    kinds=("answers", *BY_LABEL, "decisions"),
    description="--predicted or a --threshold. A score alone has a scoring_rate.",
)
EACH_LABELS_PREDICTIONS = replace(
    PREDICTIONS, types=(Matrix, LabelSets, Decisions), remedies=MATRIX.remedies
)
STANDINGS = Needs(
    kinds=("standings",),
    types=(Counts,),
    description="--no-actual and a --score, with no --threshold.",
)
INVALID_ANSWERS = replace(
    MATRIX,
    kinds=("answers",),
    description="to know which answers are no class. Say what to do with them, with --invalid.",
)
SCORES_OF_A_CLASS = Needs(
    kinds=("scores", "rankings"),
    types=(Scores, Ranking),
    description="scores. Name their column with --score, or give --probabilities.",
    remedies={
        Rankings: "It describes one class: call per_class({name}, p) or macro({name})(p).",
        object: "It needs scores: see count_scores, or --score.",
    },
)
CONFIDENCE = Needs(
    kinds=("confidence",),
    types=(Confidence,),
    description="probabilities. See --probabilities, --confidence or count_probabilities.",
)
ROW_LOSSES = Needs(
    kinds=("losses",),
    types=(Losses,),
    description="one label a row, and each class's probability. See --probabilities, or "
    "count_probabilities.",
)
EACH_CLASS_RANKING = replace(ROW_LOSSES, kinds=("rankings",), types=(Rankings,))
LABEL_SETS = Needs(
    kinds=("labelsets",),
    types=(LabelSets,),
    description="several labels a row. See --multilabel, or count_multilabel.",
)
