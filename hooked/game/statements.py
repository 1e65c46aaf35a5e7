"""Running the few statements that every answer needs.

PostgreSQL takes longer to parse and plan them than to run them, and psycopg2 prepares none by itself.
SQLite's driver does.
"""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from django.db.backends.utils import CursorWrapper

_prepared: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()  # for each connection


def execute(cursor: CursorWrapper, statement: str, values: Sequence[Any]) -> None:
    if cursor.db.vendor == "postgresql":
        calls = _prepared.setdefault(cursor.db.connection, {})
        if statement not in calls:
            name, numbered = f"hooked_{len(calls)}", tuple(f"${n + 1}" for n in range(len(values)))
            cursor.execute(f"PREPARE {name} AS {statement % numbered}")
            calls[statement] = f"EXECUTE {name}({', '.join(['%s'] * len(values))})"
        statement = calls[statement]
    cursor.execute(statement, values)
