"""How each true or predicted object came to be matched, or not."""

from enum import StrEnum

NO_SIZE = "none"  # of a span, or of a prediction that matches nothing
SIZES = ("small", "medium", "large")  # of boxes, as COCO has them
NO_DETECTION = "none"


class MatchOutcome(StrEnum):
    RIGHT = "right"
    WRONG_TYPE = "wrong type"
    WRONG_BOUNDARY = "wrong boundary"
    WRONG_CLASS = "wrong class"
    POOR_OVERLAP = "poor overlap"
    DUPLICATE = "duplicate"
    MISSED = "missed"
    SPURIOUS = "spurious"
    # These rows have the background on both sides, and are not counted.
    IN_CROWD = "in a crowd"
    UNDER_THRESHOLD = "under the threshold"
    NO_OBJECT = "no object"  # stands for a sentence or an image that has none, as one more cluster


def detection_key(score: float, is_hit: bool) -> str:
    """A predicted box, by its score rounded down and by whether it finds a box of its class."""
    return f"{score!r} {'hit' if is_hit else 'false'}"


def score_and_hit(key: str) -> tuple[float, bool]:
    score, _, outcome = key.partition(" ")
    return float(score), outcome == "hit"
