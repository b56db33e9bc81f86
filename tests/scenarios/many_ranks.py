"""Profiles of more ranks than a test can start."""

import contextlib
import shutil
import sqlite3

from harness import report_text


def multiply_ranks(source, target, count, more_tables=()):
    """A profile in which further ranks repeat rank 1's costs, and its rows in more tables."""
    shutil.copy(source, target)
    with contextlib.closing(sqlite3.connect(target)) as database, database:
        (model,) = database.execute("SELECT id FROM processes WHERE rank = 1").fetchone()
        (last,) = database.execute("SELECT max(id) FROM processes").fetchone()
        for table, key in (("processes", "id"), *((table, "process") for table in (
                "threads", "process_data", *more_tables))):
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            changed = {key: f"{last - 1} + :rank", "rank": ":rank"}
            values = [changed.get(name, name) for name in columns]
            database.executemany(
                f"INSERT INTO {table} SELECT {', '.join(values)} FROM {table} "
                f"WHERE {key} = {model}", [{"rank": rank} for rank in range(2, count)])


def without_digest(source, target):
    """A profile that every report has to add up rank by rank."""
    shutil.copy(source, target)
    with contextlib.closing(sqlite3.connect(target)) as database, database:
        assert database.execute("SELECT count(*) FROM digest").fetchone() == (1,)
        database.execute("DROP TABLE digest")


def assert_digest_changes_nothing(profile, *requests):
    without_digest(profile, "slow.db")
    shutil.copy(profile, "fast.db")
    for words in requests:
        slow = report_text("slow.db", *words).replace("slow.db", "fast.db")
        assert report_text("fast.db", *words) == slow, words
