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
from confusion.frames._count import as_reading
from confusion.frames._read import read

_JOB = Path(__file__).with_name("demo_job.toml")
_DATA = "synthetic_screening.csv"
_DAYS, _BAD_DAYS = 28, 6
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
_SEPARATION, _WHEN_FAULTY, _PREVIOUS_MODEL = 2.75, 1.9, 2.4
_OLD, _WHEN_OLD = 70, 0.6  # healthy patients of this age or more have a signal this much higher
_CUT = 1.55
_FROM_DAY_TO_DAY = 0.05  # in that signal, which moves a clinic's recall by about a point


def write_demo(folder: Path) -> Path:
    """Writes the job, its last day's file and the days before it, and returns the job's path."""
    path = folder / "job.toml"
    _refuse_other_files(folder, path)
    write_all({path: _JOB.read_bytes()})
    job = load_job(path)
    last = job.options.as_of
    assert last is not None
    assert job.history is not None
    files = {folder / _DATA: _patients(0, last).write_csv().encode()}
    runs: list[Run] = []
    for days_ago in range(_DAYS - 1, 0, -1):
        date = last - datetime.timedelta(days_ago)
        options = replace(job.options, as_of=date)
        with TemporaryDirectory() as scratch:  # from a file, so that the run records its SHA-256
            _patients(days_ago, date).write_csv(Path(scratch, _DATA))
            counted = read(_DATA, as_reading(options), options.positive, base=Path(scratch))
        evaluation = with_rules(evaluate_counted(counted, options), job.rules, runs, {})
        runs.append(Run.of(evaluation))
        files[history_path(job.history, date)] = evaluation.to_json().encode()
    write_all(files)
    return path


def _refuse_other_files(folder: Path, job: Path) -> None:
    """The demo replaces an earlier demo's files, and no one else's."""
    if job.exists() and job.read_bytes().splitlines()[:1] == _JOB.read_bytes().splitlines()[:1]:
        return
    for pattern in (job.name, _DATA, "history", "report.*"):
        if found := next(folder.glob(pattern), None):
            raise InputError(f"The demo would overwrite {quoted(str(found))}. Name another folder.")


def _patients(days_ago: int, date: datetime.date) -> pl.DataFrame:
    """Those who were screened on a date."""
    seed = date.isoformat()
    uniform = random.Random(seed).random  # the one method whose stream never changes

    def normal() -> float:
        return NormalDist().inv_cdf(uniform() or 0.5)

    rows = []
    for clinic, patients in _PATIENTS.items():
        is_faulty = clinic == _FAULTY_CLINIC and days_ago < _BAD_DAYS
        separation = (_WHEN_FAULTY if is_faulty else _SEPARATION) + _FROM_DAY_TO_DAY * normal()
        for _ in range(patients):
            sex, age = "female" if uniform() < 0.52 else "male", 30 + int(50 * uniform())
            ill, noise = uniform() < _PREVALENCE, normal()
            signal = noise + ill * separation
            if age >= _OLD and not ill:
                signal += _WHEN_OLD
            previous = 0.8 * noise + 0.6 * normal() + ill * _PREVIOUS_MODEL
            risk, old = (round(1 / (1 + math.exp(2 * (_CUT - x))), 3) for x in (signal, previous))
            classes = (
                "diabetic" if each else "healthy" for each in (ill, risk >= 0.5, previous >= _CUT)
            )
            rows.append((clinic, sex, age, date, *classes, risk, old))
    columns = "clinic sex age screened diagnosis screening previous_model risk previous_risk"
    return pl.DataFrame(rows, schema=columns.split(), orient="row")
