"""The one reader and writer of tables.

A table is UTF-8 text. Its separator, its header's place and spelling, the order of its columns and empty
rows make no difference to what is read.
"""

import csv
import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from analysis.files.cells import MISSING, NUMERIC, CellError, Column, Kind, as_text, convert, fold, refuse
from analysis.files.errors import InputError
from analysis.files.header import (
    Layout,
    Source,
    by_spelling,
    find_layout,
    layout_by_position,
    layout_of_numbers,
    match_columns,
    open_text,
)
from analysis.files.output import whole_file

__all__ = [
    "Column",
    "Kind",
    "Source",
    "as_text",
    "column_names",
    "read_numbers",
    "read_table",
    "refuse_rows",
    "write_table",
]

CHUNK_CELLS = 2_000_000
# R writes a missing text as NA and the name as "NA". pandas drops the quotes, so a private character
# stands in for them.
QUOTED_NA = "\ue000NA"


def read_table(
    path: Source, columns: Sequence[Column], *, header: bool = True, others: Kind | None = None
) -> pd.DataFrame:
    """The wanted columns that the file has, under their proper names, indexed by row number from 1.

    Without a `header`, columns are taken by position. Columns that were not asked for are read as `others`,
    or dropped. Missing values are NaN, or NA among integers and booleans.
    """
    with _explained(path):
        layout = find_layout(path, columns) if header else layout_by_position(path, columns)
        return _read(path, layout, match_columns(path, layout.names, columns, others))


def read_numbers(path: Source, least: int) -> pd.DataFrame:
    """A matrix of `least` columns or more. Those without a heading are named by their place, from 0."""
    with _explained(path):
        layout = layout_of_numbers(path, least)
        wanted = {at: Column(str(at + 1), "number") for at, name in enumerate(layout.names) if name}
        return _read(path, layout, wanted).set_axis(list(filter(None, layout.names)), axis="columns")


def refuse_rows(path: Source, table: pd.DataFrame, faults: Mapping[str, Any]) -> None:
    """Raise for the first row of a table from `read_table` that one of the masks marks, with its cause."""
    for cause, wrong in faults.items():
        if wrong.any():
            raise InputError(f"{path}, line {table.index[wrong.argmax()]}: {cause}")


def _read(path: Source, layout: Layout, wanted: dict[int, Column]) -> pd.DataFrame:
    index, cells = _read_cells(path, layout, wanted)
    table = {}
    for position, column in wanted.items():
        try:
            table[column.name] = _values(cells.pop(position), column, layout)
        except CellError as error:
            raise InputError(f"{path}, line {error.index}, column {column.name}: {error.cause}") from None
    return pd.DataFrame(table, index=index, copy=False)


def column_names(path: Source, columns: Sequence[Column] = ()) -> list[str]:
    """The header's names. Those among `columns` come properly spelled, and the rest in lower case."""
    with _explained(path):
        known = by_spelling(columns)
        names = find_layout(path, columns).names
        return [known[fold(name)].name if fold(name) in known else name.lower() for name in names]


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write UTF-8 CSV without the index: booleans in lower case, dates in ISO 8601, and text as text."""
    spelled = pd.DataFrame({as_text(str(name)): _spelled(values) for name, values in table.items()})
    with whole_file(Path(path)) as scratch:
        spelled.to_csv(scratch, index=False, lineterminator="\n", date_format="%Y-%m-%dT%H:%M:%S.%fZ")


def _spelled(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        return pd.Series(values.dt.tz_convert("UTC"))
    if values.dtype.kind in "bO":
        return values.astype(object).map(_spell, na_action="ignore")
    return values


def _spell(cell: object) -> object:
    if isinstance(cell, bool | np.bool):
        return "true" if cell else "false"
    return as_text(str(cell)) if isinstance(cell, str | Path) else cell


@contextmanager
def _explained(path: Source) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as “CSV UTF-8”") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'no such file'}") from None
    except (pd.errors.ParserError, csv.Error, zipfile.BadZipFile) as error:
        cause = " ".join(str(error).rpartition("C error:")[2].split())
        raise InputError(f"{path}: this is not a well-formed table ({cause})") from None


def _read_cells(
    path: Source, layout: Layout, wanted: dict[int, Column]
) -> tuple[pd.Index, dict[int, pd.Series]]:
    """Line numbers and wanted cells, gathered in chunks so that a file's texts are never all in memory."""
    rows = []
    parts: dict[int, list[pd.Series]] = {at: [] for at in wanted}
    for chunk in _chunks(path, layout, wanted):
        rows.append(chunk.index)
        for at, column in wanted.items():
            parts[at].append(_compact(chunk[at], column).copy())
    index = pd.Index(np.concatenate(rows) + layout.rows_above + 1, name="line")
    return index, {at: _join(parts.pop(at)).set_axis(index) for at in wanted}


def _chunks(path: Source, layout: Layout, wanted: dict[int, Column]) -> Iterator[pd.DataFrame]:
    positions = range(len(layout.names))
    texts = {at for at, column in wanted.items() if column.kind not in NUMERIC}
    missing: Any = {at: [""] if at in texts else MISSING for at in positions}
    with open_text(path) as file:
        marked = layout.written_by_r and file.read().replace('"NA"', f'"{QUOTED_NA}"').encode()
        # Unwanted columns are read too: with `usecols`, pandas accepts rows that have too many cells.
        for chunk in pd.read_csv(
            io.BytesIO(marked) if marked else file,
            sep=layout.separator,
            header=None,
            names=positions,
            skiprows=layout.rows_above,
            dtype=dict.fromkeys(texts, object),
            na_values=missing,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=CHUNK_CELLS // len(positions),
            low_memory=False,
        ):
            if not isinstance(chunk.index, pd.RangeIndex):
                line = layout.rows_above + 1
                raise InputError(f"{path}, line {line}: the row has more cells than the header")
            yield _without_empty_rows(chunk, [at for at in positions if layout.names[at]])


def _without_empty_rows(chunk: pd.DataFrame, positions: Sequence[int]) -> pd.DataFrame:
    empty = chunk
    for at in positions:
        if (empty := empty[empty[at].isna()]).empty:
            return chunk
    return chunk.drop(empty.index)


def _compact(cells: pd.Series, column: Column) -> pd.Series:
    """Numbers and ISO dates as values, and all else as categories, so that a spelling is parsed once."""
    if column.kind in NUMERIC:
        return cells
    if column.kind == "datetime" and cells.head(1).astype(str).str.match(r"\d{4}-").all():
        with suppress(ValueError):
            return pd.to_datetime(cells, format="ISO8601", utc=True).dt.as_unit("us")
    codes, spellings = pd.factorize(cells)
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(spellings, dtype=object)), index=cells.index)


def _join(parts: Sequence[pd.Series]) -> pd.Series:
    if all(isinstance(part.dtype, pd.CategoricalDtype) for part in parts):
        return pd.Series(union_categoricals(list(parts)))
    return pd.Series(pd.concat(parts), copy=False)


def _values(cells: pd.Series, column: Column, layout: Layout) -> pd.Series:
    if column.kind in NUMERIC and cells.dtype.kind in "iuf":
        values = cells.astype(float)
    elif cells.dtype.kind == "M":
        values = cells
    else:
        values = _parse_spellings(cells, column, layout)
    if column.filled and values.isna().any():
        raise CellError(int(values.index[values.isna()][0]), "the cell is empty")
    if column.kind in NUMERIC:
        refuse(values, values.abs() == np.inf, "is not a finite number")
    if column.kind == "integer":
        refuse(values, (values % 1 > 0) | (values.abs() > 2**53), "is not a whole number")
        return values.astype("Int64")
    return values


def _parse_spellings(cells: pd.Series, column: Column, layout: Layout) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    spellings = pd.Series(np.asarray(distinct, dtype=object)).astype("str")
    if layout.written_by_r:
        spellings = spellings.mask((spellings == "NA") & (not column.filled), "").str.replace(QUOTED_NA, "NA")
    try:
        values = convert(spellings, column, separator=layout.separator)
    except CellError as error:
        raise CellError(int(cells.index[codes == error.index][0]), error.cause) from None
    if column.categorical:
        values = values.astype("category")
    return pd.Series(values.array.take(codes, allow_fill=True), index=cells.index)
