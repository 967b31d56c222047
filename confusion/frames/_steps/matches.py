"""What is said about a join, wherever it runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from confusion._base.errors import InputError
from confusion._base.text import amount, plural, quoted
from confusion._result.counted import Note

_FEWEST_MATCHES = 0.05  # of the smaller table's rows


@dataclass(frozen=True)
class Matches:
    """The rows of both tables, before any `where`."""

    matched: int
    without_truth: int
    without_prediction: int
    superseded: int  # rows of the truth that `latest` set aside
    corrected: int  # keys whose rows of the truth disagree on the actual class

    @property
    def predictions(self) -> int:
        return self.matched + self.without_truth

    @property
    def truth_rows(self) -> int:
        return self.matched + self.without_prediction + self.superseded

    @property
    def are_too_few(self) -> bool:
        smaller = self.matched + min(self.without_truth, self.without_prediction)
        return self.matched < _FEWEST_MATCHES * smaller

    def note(self, key: str) -> Note:
        text = (
            f"The truth was matched on {key}. Predictions with a truth: {amount(self.matched)}. "
            f"Predictions with no truth yet: {amount(self.without_truth)}. Rows of the truth with "
            f"no prediction: {amount(self.without_prediction)}."
        )
        if self.superseded:
            text += (
                f" Later rows replaced {plural(self.superseded, 'row')} of the truth, and "
                f"corrected {plural(self.corrected, 'label')}."
            )
        return Note(text)

    def too_few(
        self, key: str, predicted: Sequence[object], actual: Sequence[object]
    ) -> InputError:
        """`predicted` and `actual` are keys that found no match."""
        return InputError(
            f"Only {amount(self.matched)} of {plural(self.predictions, 'prediction')} match the "
            f"truth on {key}. The predictions have keys such as {_shown(predicted)}, and the truth "
            f"such as {_shown(actual)}. Check that both are of the same rows, and write keys alike."
        )


def repeated_prediction(key: str, values: Sequence[object]) -> InputError:
    return InputError(
        f"The predictions have the key {_shown(values)} in {key} more than once, so one truth "
        "would count twice. Remove the repeats, or add a column to --on that tells them apart."
    )


def repeated_truth(key: str, values: Sequence[object]) -> InputError:
    return InputError(
        f"The truth has the key {_shown(values)} in {key} more than once. If labels get corrected, "
        "name the column that says which is the latest with --latest."
    )


def unsettled(latest: str, values: Sequence[object]) -> InputError:
    return InputError(
        f"The truth has several rows for the key {_shown(values)}, and {quoted(latest)} does not "
        "say which is the latest: it is missing in one, or the same in two that disagree."
    )


def _shown(key: Sequence[object]) -> str:
    return ", ".join("(empty)" if value is None else quoted(str(value)) for value in key)
