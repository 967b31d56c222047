"""Small builders that the tests share."""

import dataclasses

import duckdb
import numpy as np
import pytest

import confusion as cf


def count(actual, predicted, **options):
    """`count("aab", "abb")` has a label for each letter."""
    return cf.count(actual=list(actual), predicted=list(predicted), **options)


def table(rows, labels=None):
    return cf.Matrix.from_table(rows, labels=labels or list(range(len(rows))), rows="actual")


def binary(tp, fp, fn, tn):
    return table([[tn, fp], [fn, tp]])


def by_site(**matrices):
    return cf.Groups({(name,): matrix for name, matrix in matrices.items()}, by=["site"])


def published(figure, scale=1):
    """A figure in quotes is as printed, and holds to half a unit of its last digit."""
    if isinstance(figure, str):
        digits = len(figure.partition(".")[2])
        return pytest.approx(float(figure) / scale, abs=0.50001 * 10**-digits / scale)
    return pytest.approx(figure, abs=1e-9)


def predictions(seed, classes, rows=300, right=0.6):
    generator = np.random.default_rng(seed)
    actual = generator.choice(classes, rows, p=generator.dirichlet([8] * classes))
    guess = generator.integers(classes, size=rows)
    return actual, np.where(generator.random(rows) < right, actual, guess)


def refused(pattern):
    return pytest.raises(cf.ConfusionError, match=pattern)


def kinds(evaluation):
    return [finding.kind for finding in evaluation.findings]


def csv_of(tp, fp, fn, tn, suffix=""):
    """Rows of actual,predicted, without a header."""
    cells = {"1,1": tp, "0,1": fp, "1,0": fn, "0,0": tn}
    return "".join(f"{pair}{suffix}\n" * n for pair, n in cells.items())


other_engines = pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.to_pandas(),
        lambda frame: frame.to_arrow(),
        lambda frame: duckdb.from_arrow(frame.to_arrow()),
        lambda frame: frame.sample(fraction=1, shuffle=True, seed=0).lazy(),
    ],
    ids=["pandas", "pyarrow", "duckdb", "shuffled"],
)


def words(result):
    """All that a command printed, however its lines were wrapped."""
    return " ".join(result.output.split())


def stored_without_route(evaluation):
    """The JSON, but for the note that an engine's rows were fetched."""
    notes = tuple(note for note in evaluation.notes if "were fetched" not in note.text)
    return dataclasses.replace(evaluation, notes=notes).to_json()
