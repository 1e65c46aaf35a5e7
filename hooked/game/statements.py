"""Running the few statements that every answer needs.

PostgreSQL takes longer to parse and plan them than to run them, and psycopg2 prepares none by itself.
SQLite's driver does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from django.db.backends.utils import CursorWrapper

# A plan made for a small table reads all of it, and a rush fills a table long before it is analysed again.
REPLAN_EVERY = 200


@dataclass
class _Prepared:
    calls: dict[str, str] = field(default_factory=dict)
    uses: int = 0


_of_connection: WeakKeyDictionary[Any, _Prepared] = WeakKeyDictionary()


def execute(cursor: CursorWrapper, statement: str, values: Sequence[Any]) -> None:
    if cursor.db.vendor == "postgresql":
        prepared = _of_connection.setdefault(cursor.db.connection, _Prepared())
        if statement not in prepared.calls:
            name = f"{statement.split()[0]}_{len(prepared.calls)}"  # so that a log says what it does
            numbered = tuple(f"${n + 1}" for n in range(len(values)))
            cursor.execute(f"PREPARE {name} AS {statement % numbered}")
            prepared.calls[statement] = f"EXECUTE {name}({', '.join(['%s'] * len(values))})"
        prepared.uses += 1
        statement = prepared.calls[statement]
        if prepared.uses % REPLAN_EVERY == 0:
            statement = f"DISCARD PLANS; {statement}"
    cursor.execute(statement, values)
