"""Profiles of more ranks than a test can start."""

import contextlib
import shutil
import sqlite3


def multiply_ranks(source, target, count):
    """A profile in which further ranks repeat rank 1."""
    shutil.copy(source, target)
    with contextlib.closing(sqlite3.connect(target)) as database, database:
        (model,) = database.execute("SELECT id FROM processes WHERE rank = 1").fetchone()
        (last,) = database.execute("SELECT max(id) FROM processes").fetchone()
        for table, key in (("processes", "id"), ("threads", "process"),
                           ("process_data", "process")):
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            changed = {key: f"{last - 1} + :rank", "rank": ":rank"}
            values = [changed.get(name, name) for name in columns]
            database.executemany(
                f"INSERT INTO {table} SELECT {', '.join(values)} FROM {table} "
                f"WHERE {key} = {model}", [{"rank": rank} for rank in range(2, count)])
