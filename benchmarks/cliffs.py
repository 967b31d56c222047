"""No small change in the input or the flags may cost many times the time or the memory.

Run from the repository root: python -m benchmarks.cliffs [CASE...]
"""

import datetime
import json
import shutil
import subprocess
import sys

from benchmarks.commands import confusion, made, main, run, side_by_side
from benchmarks.common import data

READ = "import sys, polars as pl; pl.read_csv(sys.argv[1])"
TWO_LINES = """
import sys, polars as pl
rows = pl.read_csv(sys.argv[1], infer_schema=False)
broken = pl.when(pl.int_range(pl.len()) % 100_000 == 50_000).then(pl.lit("a note\\nof two lines"))
rows.with_columns(id=broken.otherwise("id")).write_csv(sys.argv[2])
"""
SPLIT = """
import sys, polars as pl
rows = pl.read_csv(sys.argv[1], infer_schema=False)
for i, part in enumerate(rows.iter_slices(len(rows) // 1000)):
    part.write_csv(f"{sys.argv[2]}/part-{i:04}.csv")
"""
EVERY_KIND = """
import sys, numpy as np, polars as pl
generator, rows = np.random.default_rng(0), int(sys.argv[2])
actual = generator.random(rows) < 0.3
scores = 1 / (1 + np.exp(1 - 2 * actual - generator.normal(size=(6, rows))))
columns = {"actual": actual, "score": scores[0], "old": scores[1], "predicted": scores[0] >= 0.5}
columns |= {f"model{i}": each >= 0.5 for i, each in enumerate(scores[1:])}
columns |= {f"{side}_{i}": generator.random(rows) < 0.2 for side in "yp" for i in range(5)}
ranges = {"site": 500, "sex": 2, "age": 80, "patient": rows // 10, "day": 60}
columns |= {name: generator.integers(n, size=rows) for name, n in ranges.items()}
pl.DataFrame(columns).cast({"day": pl.Date}).write_parquet(sys.argv[1])
"""
IN_DUCKDB = """
import json, sys, timeit, duckdb
from confusion import frames
rows = duckdb.read_parquet(sys.argv[1])
bins = "(age >= 25)::INT + (age >= 45)::INT + (age >= 65)::INT"
calls = {
    "bare": lambda: rows.aggregate(f"actual, predicted, day, {bins}, count(*)").fetchall(),
    "ours": lambda: frames.evaluate(rows, bins={"age": [25, 45, 65]}, time="day"),
}
print(json.dumps({name: min(timeit.repeat(f, number=1, repeat=4)) for name, f in calls.items()}))
"""
MANY_COLUMNS = """
import sys, numpy as np, polars as pl
generator, rows = np.random.default_rng(0), 1_000_000
columns = {f"x{i:03}": generator.normal(size=rows) for i in range(0, 100, 2)}
columns |= {f"x{i:03}": generator.integers(8, size=rows) for i in range(1, 100, 2)}
actual = generator.random(rows) < 0.3
wrong = generator.random(rows) < 0.1 + 0.1 * (columns["x000"] > 1)
pl.DataFrame({"actual": actual, "predicted": actual ^ wrong, **columns}).write_parquet(sys.argv[1])
"""
KINDS = {
    "Clusters": "--cluster patient",
    "Probabilities": "--probabilities score",
    "Several labels": "--multilabel --actual y_* --predicted p_*",
    "Slices": "--explore age --explore sex",
    "Periods": "--time day",
    "Selection rates": "--no-actual",
    "Scoring rates": "--no-actual --score score",
    "Six models": "--model model*",
    "Two AUCs": "--score score --baseline-score old",
}


def against(what, target, ours, theirs, rounds=3):
    (seconds, memory), (other, _) = side_by_side(ours, theirs, rounds=rounds)
    return what, f"{seconds / other:.2f}x ({seconds:.1f} s, {memory:.0f} MB)", target


def report(folder, *arguments):
    return lambda: confusion("report", *arguments, "-o", folder / "r.json")


def small_report(folder):
    path = made(folder, 100, 3, 2)
    what = "A 100-row report to JSON, against importing Polars and reading the file"
    yield against(what, "2.5x", report(folder, path), lambda: run("-c", READ, path), rounds=9)


def untidy_files(folder):
    clean, other, parts = made(folder, 10_000_000, 10, 50), folder / "other.csv", folder / "parts"
    plain = report(folder, clean, "--by", "site")
    with shutil.copy(clean, other).open("a") as file:
        file.write("\n")
    what = "10M rows with a blank line at the end, against the clean file"
    yield against(what, "1.1x", report(folder, other, "--by", "site"), plain, rounds=5)
    run("-c", TWO_LINES, clean, other)
    what = "The same with a two-line field in every 100,000 rows"
    yield against(what, "2x", report(folder, other, "--by", "site"), plain)
    parts.mkdir()
    run("-c", SPLIT, clean, parts)
    yield against("The same in 1,000 files", "1.5x", report(folder, parts, "--by", "site"), plain)


def scores_by_group(folder):
    run("-c", EVERY_KIND, path := folder / "rows.parquet", 4_000_000)
    by = path, "--predicted", "predicted", "--by", "site"
    what = "`--score` with 500 groups and 4M rows, against none"
    yield against(what, "2.5x, 1 GB", report(folder, *by, "--score", "score"), report(folder, *by))


def many_columns(folder):
    run("-c", MANY_COLUMNS, path := folder / "rows.parquet")
    many, few = (report(folder, path, "--explore", pattern) for pattern in ("x*", "x00*"))
    yield against("`--explore` of 100 columns and 1M rows, against 10", "15x", many, few, rounds=2)


def in_duckdb(folder):
    run("-c", EVERY_KIND, path := folder / "rows.parquet", 20_000_000)
    seconds = json.loads(subprocess.check_output([sys.executable, "-c", IN_DUCKDB, path]))
    what = "20M rows in DuckDB with bins and time, against its own GROUP BY"
    yield what, f"{seconds['ours'] / seconds['bare']:.2f}x ({seconds['ours']:.1f} s)", "2.5x"


def large_pages(folder):
    for what, classes, groups in (("10,000 groups", 2, 10_000), ("20,000 classes", 20_000, 1)):
        given = made(folder, 1_000_000, classes, groups), *["--by", "site"] * (groups > 1)
        with_page = report(folder, *given, "-o", folder / "r.html")
        yield against(f"{what} with HTML, against without", "2x", with_page, report(folder, *given))


def a_year(folder):
    first, history = datetime.date(2025, 1, 1), folder / "days"
    by = "--by", "race", "--by", "sex"
    confusion("report", data("compas.csv"), *by, "--as-of", first, "-o", folder / "day.json")
    stored = (folder / "day.json").read_text()
    sha256 = stored.partition('"sha256":"')[2][:64]
    history.mkdir()
    for day in range(365):
        date = first + datetime.timedelta(day)
        own = stored.replace(str(first), str(date)).replace(sha256, f"{day:064}")
        (history / f"{date}.json").write_text(own)

    def render(pattern):
        return lambda: confusion("render", history / pattern, "-o", folder / "r.html")

    year, month, day = side_by_side(render("*.json"), render("*-01-*"), render("*-01-01.json"))
    yield "`render` of 365 days, against one", f"{year[0] / day[0]:.2f}x ({year[0]:.1f} s)", "4x"
    yield "Its memory, against 31 days", f"{year[1] / month[1]:.2f}x ({year[1]:.0f} MB)", "flat"


def ten_times(folder):
    paths = [folder / f"{rows}.parquet" for rows in (5_000_000, 500_000)]
    for path in paths:
        run("-c", EVERY_KIND, path, path.stem)
    for what, flags in KINDS.items():
        runs = (report(folder, path, "--by", "sex", *flags.split()) for path in paths)
        large, small = side_by_side(*runs, rounds=1)
        measured = f"{large[0] / small[0]:.1f}x the time, {large[1] / small[1]:.1f}x the memory"
        yield (
            f"{what}, 5M rows against 500,000",
            f"{measured} ({large[0]:.1f} s, {large[1]:.0f} MB)",
            "10x",
        )


if __name__ == "__main__":
    main(
        [
            small_report,
            untidy_files,
            scores_by_group,
            many_columns,
            in_duckdb,
            large_pages,
            a_year,
            ten_times,
        ]
    )
