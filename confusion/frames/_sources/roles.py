"""The parts that columns play. Where a flag can name several, each has its number."""

from collections.abc import Collection

LABEL_ROLES = ("actual", "predicted", "baseline")
NUMBER_ROLES = ("weight", "count", "score", "baseline_score")
OUTCOME_ROLES = ("tn", "fp", "fn", "tp")  # four columns of counts, in place of the labels


def group_role(index: int) -> str:
    return f"by{index}"


def flag_of(role: str) -> str:
    return f"--{role.rstrip('0123456789').replace('_', '-')}"


def model_roles(roles: Collection[str]) -> list[str]:
    return [role for role in roles if flag_of(role) == "--model" and role[-1].isdigit()]


def label_roles(roles: Collection[str]) -> list[str]:
    """Those that hold one class for each row, the actual one first."""
    return [*(role for role in LABEL_ROLES if role in roles), *model_roles(roles)]


def is_wide(role: str) -> bool:
    """Whether a column is read row by row, and never grouped by. It may hold lists."""
    return role[-1].isdigit() and flag_of(role) not in ("--by", "--where", "--model")


def may_hold_lists(role: str) -> bool:
    """A column of classes may, since a list can stand for one class."""
    return is_wide(role) or bool(label_roles([role]))
