"""Finding a table's separator and header, and the wanted columns in it."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from analysis.files.cells import MISSING, NUMERIC, Column, Kind, fold
from analysis.files.errors import InputError

type Source = Path | zipfile.Path

SEPARATORS = ",;\t| "
HEAD_CHARACTERS = 1 << 17
HEAD_ROWS = 50
MAX_BYTES = 4 << 30
MAX_COLUMNS = 5000
NUMBER = re.compile(r"[-+−]?[\d.,]+([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    separator: str
    rows_above: int
    names: list[str]
    written_by_r: bool = False


def size_of(path: Source) -> int:
    return path.root.getinfo(path.at).file_size if isinstance(path, zipfile.Path) else path.stat().st_size


def open_text(path: Source) -> IO[str]:
    return path.open("r", encoding="utf-8-sig", newline="")


def _head(path: Source) -> dict[str, list[list[str]]]:
    """The first rows, as each separator would split them."""
    if size_of(path) > MAX_BYTES:
        raise InputError(f"{path}: a table may be at most {MAX_BYTES >> 30} GB")
    with open_text(path) as file:
        text = file.read(HEAD_CHARACTERS)
    if "\0" in text:
        raise InputError(f"{path}: this is not UTF-8 text; save it as “CSV UTF-8”")
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    heads = {}
    for separator in SEPARATORS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        heads[separator] = [
            [cell.strip() for cell in row] for _, row in zip(range(HEAD_ROWS), rows, strict=False)
        ]
    return heads


def by_spelling(columns: Sequence[Column]) -> dict[str, Column]:
    aliases = {fold(alias): column for column in columns for alias in column.aliases}
    return aliases | {fold(column.name): column for column in columns}


def find_layout(path: Source, columns: Sequence[Column]) -> Layout:
    """The header is the first row with the most known names, or failing those with the most cells."""
    known, heads = by_spelling(columns), _head(path)

    def merit(separator: str, above: int) -> tuple[int, int, int]:
        row = heads[separator][above]
        n_known = len({fold(cell) for cell in row} & known.keys())
        # The words of a title are no header: spaces separate only where the next row has as many.
        below = heads[separator][above + 1 : above + 2]
        if separator == " " and not (n_known > 1 and below and len(below[0]) - len(row) in (0, 1)):
            return 0, 0, -above
        return n_known, 0 if n_known else len(row), -above if any(row) else -HEAD_ROWS

    places = [(separator, above) for separator, rows in heads.items() for above in range(len(rows))]
    separator, above = max(places, key=lambda place: merit(*place))
    names = heads[separator][above]
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path}: a table may have at most {MAX_COLUMNS} columns")
    with open_text(path) as file:
        quoted = file.read(1) == '"' and not above
    first = next((row for row in heads[separator][above + 1 :] if any(row)), names)
    if quoted and len(first) == len(names) + 1 and first[-1]:
        names = ["", *names]  # R's `write.table` gives its row names no heading.
    elif len(first) > len(names):
        if any(first[len(names) :]):
            raise InputError(f"{path}: the first row has {len(first)} cells, but the header has {len(names)}")
        names = names + [""] * (len(first) - len(names))
    return Layout(separator, above + 1, names, quoted)


def layout_by_position(path: Source, columns: Sequence[Column]) -> Layout:
    """Data starts at the first row that has a number in any of the places that require one."""
    heads = _head(path)
    widths = {mark: np.median([len(row) for row in rows if any(row)] or [0]) for mark, rows in heads.items()}
    separator = max(SEPARATORS.strip(" "), key=lambda mark: (widths[mark] > 1 and mark != ",", widths[mark]))
    if widths[separator] < sum(column.required for column in columns):
        separator = max(SEPARATORS.strip(" "), key=lambda mark: widths[mark])
    rows = heads[separator]
    numbers = [at for at, column in enumerate(columns) if column.kind in NUMERIC and column.required]
    starts = (
        above
        for above, row in enumerate(rows)
        if any(at < len(row) and re.search(r"\d", row[at]) for at in numbers)
    )
    above = next(starts, 0)
    width = max(len(row) for row in rows[above:])
    if width < sum(column.required for column in columns):
        expected = ", ".join(column.name for column in columns)
        raise InputError(f"{path}: its rows have {width} cells, too few for {expected}")
    return Layout(separator, above, [column.name for column in columns] + [""] * (width - len(columns)))


def layout_of_numbers(path: Source, least: int) -> Layout:
    """Rows of `least` numbers or more, perhaps under names. Columns of text get no name."""
    heads = _head(path)
    wide = {
        mark: [at for at, row in enumerate(rows) if sum(map(bool, row)) >= least]
        for mark, rows in heads.items()
    }
    # Decimal commas would also split a row.
    if not (separator := next((mark for mark in ";\t|, " if len(wide[mark]) > 1), None)):
        raise InputError(f"{path}: expected rows of {least} numbers or more")
    rows, top = heads[separator], wide[separator][0]
    width = max(
        len(rows[at]) - next(n for n, cell in enumerate(rows[at][::-1]) if cell) for at in wide[separator]
    )
    last = [cell for cell in rows[top] if cell][-least:]
    numbered = any(last == [str(n) for n in range(first, first + least)] for first in range(2 * least))
    has_header = numbered or not any(map(NUMBER.fullmatch, last))
    # R's `write.table` gives its row names no heading.
    headings = [""] * (width - len(rows[top])) + rows[top] if has_header else [""] * width
    body = [rows[at] + [""] * width for at in wide[separator][has_header:]]
    names = [
        (name or str(at)) if _is_numeric(name, [row[at] for row in body]) else ""
        for at, name in enumerate(headings[:width])
    ]
    return Layout(separator, top + has_header, names + [""] * (max(map(len, rows[top:])) - width))


def _is_numeric(heading: str, cells: Sequence[str]) -> bool:
    """Or meant to be, so that its cells are refused by name."""
    return "time" in heading.lower() or any(NUMBER.fullmatch(cell) or cell in MISSING[1:] for cell in cells)


def match_columns(
    path: Source, names: Sequence[str], columns: Sequence[Column], others: Kind | None
) -> dict[int, Column]:
    """The wanted columns by their position in the file."""
    folded = [fold(name) for name in names]
    wanted: dict[int, Column] = {}
    for column in columns:
        spelling = next((fold(name) for name in (column.name, *column.aliases) if fold(name) in folded), None)
        if spelling is not None:
            if folded.count(spelling) > 1:
                raise InputError(f"{path}: two columns are called {column.name}")
            wanted[folded.index(spelling)] = column
        elif column.name.endswith("_s") and (milliseconds := fold(column.name[:-1] + "ms")) in folded:
            name = names[folded.index(milliseconds)]
            raise InputError(f"{path}, column {name}: give seconds, not milliseconds, as {column.name}")
    if missing := [column.name for column in columns if column.required and column not in wanted.values()]:
        found = ", ".join(filter(None, names))[:200]
        raise InputError(f"{path}: no column called {', '.join(missing)}; its columns are {found}")
    for position, name in enumerate(names):
        if others and name and position not in wanted:
            if names.count(name) > 1:
                raise InputError(f"{path}: two columns are called {name}")
            wanted[position] = Column(name, others)
    return wanted
