"""Whole commands on large inputs: time beside a peer or a smaller run, and peak memory.

Run from the repository root: python -m benchmarks.scale [CASE...]. It writes some 4 GB to a
temporary folder.
"""

import datetime
import json
import subprocess
import sys

from pypdf import PdfReader

from benchmarks.commands import confusion, made, main, run, side_by_side
from benchmarks.common import data

AS_PARQUET = "import sys, polars as pl; pl.read_csv(sys.argv[1]).write_parquet(sys.argv[2])"
PROBABILITIES = """
import sys, numpy as np, polars as pl
from benchmarks.probabilities import model
generator = np.random.default_rng(0)
parts = (model(generator, 10_000, 1000) for _ in range(int(sys.argv[2]) // 10_000))
frames = (pl.DataFrame(values.astype(np.float32)).with_columns(actual=y) for y, values in parts)
pl.concat(frames).write_parquet(sys.argv[1], row_group_size=10_000)
"""
BARE = """
import sys, json, hashlib, threading, polars as pl
if sys.argv[3:]:
    threading.Thread(target=hashlib.file_digest, args=(open(sys.argv[1], "rb"), "sha256")).start()
rows = pl.scan_csv(sys.argv[1], infer_schema=False).group_by("site", "actual", "predicted").len()
rows = rows.collect(optimizations=pl.QueryOptFlags(projection_pushdown=False))
json.dump(rows.rows(), open(sys.argv[2], "w"))
"""
SCORES = """
import numpy as np, confusion as cf
from sklearn.metrics import roc_auc_score
generator = np.random.default_rng(0)
actual = generator.random(10_000_000) < 0.1
logit = generator.normal(size=len(actual)) + 2 * actual
shapes = (1 / (1 + np.exp(-logit)), 1 / (1 + np.exp(-12 * logit)), 0.5 + logit / 1e5, 600 + logit)
print(max(abs(cf.roc_auc(cf.count_scores(actual=actual, score=s)) - roc_auc_score(actual, s))
          for s in shapes))
"""


def large_csv(folder):
    path, ours, theirs = (
        made(folder, 50_000_000, 10, 50),
        folder / "ours.json",
        folder / "bare.json",
    )
    (time_taken, memory), (bare, _), (hashing, _) = side_by_side(
        lambda: confusion("report", path, "--by", "site", "-o", ours),
        lambda: run("-c", BARE, path, theirs),
        lambda: run("-c", BARE, path, theirs, "with SHA-256"),
    )
    groups = json.loads(ours.read_text())["groups"]
    assert sorted([*g["key"], *cell] for g in groups for cell in g["cells"]) == sorted(
        json.loads(theirs.read_text())
    )
    yield (
        "50M-row CSV, 50 groups, to JSON",
        f"{time_taken / bare:.2f}x a bare Polars group-by ({time_taken:.1f} s), {memory:.0f} MB",
        "1.4x, 600 MB",
    )
    yield "The same, where the bare call also takes the SHA-256", f"{time_taken / hashing:.2f}x", ""


def flat_memory(folder):
    sizes = (10_000_000, 100_000_000)
    small, large = (confusion("report", made(folder, n, 10, 50), "--by", "site")[1] for n in sizes)
    yield "Memory at 100M rows against 10M", f"{large / small:.2f}x ({large:.0f} MB)", "flat"


def many_classes_and_groups(folder):
    for what, classes, groups in (
        ("20,000 classes", 20_000, 1),
        ("10,000 groups", 2, 10_000),
        ("20,000 classes by 1,000 groups", 20_000, 1000),
    ):
        path = made(folder, 200_000 if classes > 2 and groups > 1 else 1_000_000, classes, groups)
        seconds, memory = confusion(
            "report", path, *["--by", "site"] * (groups > 1), "-o", folder / "r.pdf"
        )
        yield f"{what}, to PDF", f"{seconds:.0f} s, {memory:.0f} MB", ""


def groups_and_classes_to_json(folder):
    def job(classes, groups):
        path = folder / f"{classes}-{groups}.parquet"
        run("-c", AS_PARQUET, made(folder, 1_000_000, classes, groups), path)
        by = ["--by", "site"] * (groups > 1)
        return lambda: confusion("report", path, *by, "-o", folder / "r.json")

    (few, _), *many = side_by_side(job(2, 10), job(2, 10_000), job(20_000, 1), rounds=5)
    for what, target, (seconds, _) in zip(
        ("10,000 groups", "20,000 classes"), (3, 4), many, strict=True
    ):
        measured = f"{seconds / few:.2f}x the time of 10 groups ({seconds:.1f} s)"
        yield f"1M-row Parquet to JSON, {what}", measured, f"{target}x"


def probabilities(folder):
    flags, stored, pdf = ("--probabilities", "column_*"), folder / "r.json", folder / "r.pdf"
    memory = []
    for rows in (200_000, 50_000):
        run("-c", PROBABILITIES, folder / "p.parquet", rows)
        memory.append(confusion("report", folder / "p.parquet", *flags, "-o", stored)[1])
    confusion("render", stored, "-o", pdf)
    what = "Probabilities of 1,000 classes from Parquet"
    yield (
        f"{what}: memory at 200,000 rows against 50,000",
        f"{memory[0] / memory[1]:.2f}x ({memory[0]:.0f} MB)",
        "flat",
    )
    size = f"{stored.stat().st_size / 1e6:.1f} MB, {len(PdfReader(pdf).pages)} pages"
    yield f"{what}: the result of 50,000 rows, and its PDF", size, "20 MB, 15 pages"


def search(folder):
    flags = "--explore", "site", "--id", "id"
    small, large = (
        confusion("report", made(folder, n, 10, 50), *flags)[1] for n in (4_000_000, 16_000_000)
    )
    yield (
        "Memory of --explore and --id at 16M rows against 4M",
        f"{large / small:.2f}x ({large:.0f} MB)",
        "flat",
    )


def refusal(folder):
    seconds, memory = confusion("report", made(folder, 5_000_000, 2, 2), "--by", "id", status=2)
    yield "Refusing 5M distinct ids", f"{seconds:.1f} s, {memory:.0f} MB", "seconds, 1 GB"


def pdf_time(folder):
    pdf, names = folder / "r.pdf", data("imagenet_classes.csv")
    (large, _), (small, _) = side_by_side(
        lambda: confusion("report", data("imagenet.csv"), "--names", names, "-o", pdf),
        lambda: confusion("report", data("compas.csv"), "--by", "race", "--by", "sex", "-o", pdf),
    )
    yield "ImageNet PDF against COMPAS PDF", f"{large / small:.2f}x ({large:.1f} s)", "2x"


def long_history(folder):
    for name in ("none", "year"):
        (folder / f"{name}.toml").write_text(
            f"files = ['{data('compas.csv')}']\nby = ['race', 'sex']\nhistory = '{name}'\n"
            "[[rule]]\nmetric = 'recall'\neach = 'group'\nmax_drop = 0\nmin_count = 30\n"
        )
    first = datetime.date(2025, 1, 1)
    confusion("run", folder / "year.toml", "--as-of", first)
    stored = (folder / "year" / f"{first}.json").read_text()
    for date in (first + datetime.timedelta(day) for day in range(365)):
        (folder / "year" / f"{date}.json").write_text(stored.replace(str(first), str(date)))
    (year, _), (none, _) = side_by_side(
        lambda: confusion("run", folder / "year.toml", "--as-of", "2026-01-01"),
        lambda: confusion("run", folder / "none.toml", "--as-of", "2026-01-01"),
    )
    yield "A job with a year of history against none", f"{year / none:.2f}x ({year:.1f} s)", ""


def score_grid(folder):
    error = float(subprocess.check_output([sys.executable, "-c", SCORES]))
    yield (
        "AUC of 10M scores against scikit-learn's, worst of four shapes",
        f"off by {error:.1e}",
        "1e-04",
    )


CASES = [
    large_csv,
    flat_memory,
    many_classes_and_groups,
    groups_and_classes_to_json,
    probabilities,
    search,
    refusal,
    pdf_time,
    long_history,
    score_grid,
]

if __name__ == "__main__":
    main(CASES)
