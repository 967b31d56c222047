"""A join of the truth beside Polars' own, and a report in PostgreSQL beside its GROUP BY.

Run from the repository root: python -m benchmarks.production
"""

from benchmarks.commands import confusion, main, run, side_by_side
from tests.servers import postgres

ROWS = 10_000_000
MAKE = """
import sys, numpy as np, polars as pl
folder, rows, generator = sys.argv[1], int(sys.argv[2]), np.random.default_rng(0)
for name in ("predicted", "actual"):
    ids, labels = generator.permutation(rows), generator.integers(10, size=rows)
    frame = pl.DataFrame({"id": ids, name: labels})
    frame.write_csv(f"{folder}/{name}.csv")
    frame.write_parquet(f"{folder}/{name}.parquet")
"""
BARE_JOIN = """
import sys, polars as pl
left, right = (getattr(pl, f"scan_{sys.argv[1]}")(path) for path in sys.argv[2:])
left.join(right, on="id", how="full").group_by("actual", "predicted").len().collect()
"""
BARE_GROUP_BY = """
import sys, psycopg
query = "SELECT site, actual, predicted, count(*) FROM log GROUP BY 1, 2, 3"
psycopg.connect(sys.argv[1]).execute(query).fetchall()
"""
LOG = "SELECT i % 50 AS site, i % 7 AS actual, i / 3 % 7 AS predicted FROM generate_series(1, {}) i"


def joins(folder):
    run("-c", MAKE, folder, ROWS)
    for kind in ("csv", "parquet"):
        left, right = folder / f"predicted.{kind}", folder / f"actual.{kind}"
        flags = "--truth", right, "--on", "id", "-o", folder / "r.json"
        ours, bare = side_by_side(
            lambda left=left, flags=flags: confusion("report", left, *flags),
            lambda arguments=(kind, left, right): run("-c", BARE_JOIN, *arguments),
        )
        what = f"10M predictions joined to 10M labels in {kind}, against Polars' join and group-by"
        ratios = f"{ours[0] / bare[0]:.2f}x the time, {ours[1] / bare[1]:.2f}x the memory"
        yield what, f"{ratios} ({ours[0]:.1f} s, {ours[1]:.0f} MB)", "1.5x, 1x"


def in_postgres(folder):
    import psycopg

    with postgres() as url:
        with psycopg.connect(url, autocommit=True) as connection:
            for name, rows in (("log", ROWS), ("few", 1000)):
                connection.execute(f"CREATE TABLE {name} AS {LOG.format(rows)}")
            connection.execute("VACUUM ANALYZE")

        def report(table):
            query = "--database", url, "--sql", f"SELECT * FROM {table}"
            return lambda: confusion("report", *query, "--by", "site", "-o", folder / "r.json")

        ours, start_up, bare = side_by_side(
            report("log"), report("few"), lambda: run("-c", BARE_GROUP_BY, url)
        )
    what = "10M rows by group in PostgreSQL, less our start-up, against its GROUP BY"
    ratio = (ours[0] - start_up[0]) / bare[0]
    yield what, f"{ratio:.2f}x ({ours[0]:.1f} s, of which {start_up[0]:.1f} s is start-up)", "1.5x"


if __name__ == "__main__":
    main([joins, in_postgres])
