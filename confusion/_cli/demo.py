"""The demo: seeded, synthetic diabetes screening, with one regression and one weak slice."""

import datetime
import math
import random
from dataclasses import replace
from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryDirectory

import polars as pl

from confusion._base.errors import InputError
from confusion._base.text import quoted
from confusion._evaluate.evaluate import evaluate_counted
from confusion._jobs.job import load_job
from confusion._rules.check import with_rules
from confusion._rules.runs import Run
from confusion._store.atomic import write_all
from confusion._store.history import history_path
from confusion._store.places import Place
from confusion.frames._count import read_as_of

_JOB = Path(__file__).with_name("demo_job.toml")
_DATA = "synthetic_screening.csv"
_DAYS = 28
_BAD_DAYS = 6
_PATIENTS = {
    "Harbour": 1500,
    "Hillside": 1300,
    "Northgate": 1700,
    "Riverside": 1400,
    "Mobile unit": 100,
}
_PREVALENCE = 0.14
_FAULTY_CLINIC = "Riverside"
# How far a diabetic patient's signal lies above a healthy one's, in standard deviations.
_SEPARATION = 2.75
_WHEN_FAULTY = 1.9
_PREVIOUS_MODEL = 2.4
_FROM_DAY_TO_DAY = 0.05  # the noise in the separation, which moves recall by about a point
# The weak slice: healthy patients of this age or more have a signal that is this much higher.
_OLD = 70
_WHEN_OLD = 0.6
_CUT = 1.55  # the signal at which the risk is a half


def write_demo(folder: Path) -> Path:
    """Writes the job, its last day's file and the days before it, and returns the job's path."""
    path = folder / "job.toml"
    _refuse_other_files(folder, path)
    write_all({path: _JOB.read_bytes()})
    job = load_job(path)
    last = job.options.as_of
    assert last is not None
    assert job.history is not None
    files: dict[Place, bytes] = {folder / _DATA: _patients(0, last).write_csv().encode()}
    runs: list[Run] = []
    for days_ago in range(_DAYS - 1, 0, -1):
        date = last - datetime.timedelta(days_ago)
        options = replace(job.options, as_of=date)
        with TemporaryDirectory() as scratch:  # from a file, so that the run records its SHA-256
            _patients(days_ago, date).write_csv(Path(scratch, _DATA))
            counted = read_as_of(_DATA, options, base=Path(scratch))
        evaluation = with_rules(evaluate_counted(counted, options), job.rules, runs, {})
        runs.append(Run.of(evaluation))
        files[history_path(job.history, date)] = evaluation.to_json().encode()
    write_all(files)
    return path


def _refuse_other_files(folder: Path, job: Path) -> None:
    """The demo replaces an earlier demo's files, and no one else's."""
    if job.exists() and _first_line(job) == _first_line(_JOB):
        return
    for pattern in (job.name, _DATA, "history", "report.*"):
        if existing := next(folder.glob(pattern), None):
            raise InputError(
                f"The demo would overwrite {quoted(str(existing))}. Name another folder."
            )


def _first_line(path: Path) -> bytes:
    lines = path.read_bytes().splitlines()
    return lines[0] if lines else b""


def _patients(days_ago: int, date: datetime.date) -> pl.DataFrame:
    """A row for each patient who was screened on `date`."""
    seed = date.isoformat()
    uniform = random.Random(seed).random  # the one method whose stream never changes

    def normal() -> float:
        return NormalDist().inv_cdf(uniform() or 0.5)

    rows = []
    for clinic, patients in _PATIENTS.items():
        is_faulty = clinic == _FAULTY_CLINIC and days_ago < _BAD_DAYS
        separation = (_WHEN_FAULTY if is_faulty else _SEPARATION) + _FROM_DAY_TO_DAY * normal()
        for _ in range(patients):
            sex = "female" if uniform() < 0.52 else "male"
            age = 30 + int(50 * uniform())
            is_ill = uniform() < _PREVALENCE
            signal = normal()
            previous_signal = 0.8 * signal + 0.6 * normal()  # the models share most of their noise
            if is_ill:
                signal += separation
                previous_signal += _PREVIOUS_MODEL
            elif age >= _OLD:
                signal += _WHEN_OLD
            risk = _risk(signal)
            classes = map(_class_name, (is_ill, risk >= 0.5, previous_signal >= _CUT))
            rows.append((clinic, sex, age, date, *classes, risk, _risk(previous_signal)))
    columns = "clinic sex age screened diagnosis screening previous_model risk previous_risk"
    return pl.DataFrame(rows, schema=columns.split(), orient="row")


def _risk(signal: float) -> float:
    return round(1 / (1 + math.exp(2 * (_CUT - signal))), 3)


def _class_name(is_diabetic: bool) -> str:
    return "diabetic" if is_diabetic else "healthy"
