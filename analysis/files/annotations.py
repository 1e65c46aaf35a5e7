"""Reading labelled sections from a table, or from SALAMI, Billboard or Audacity annotation files."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.files.errors import InputError
from analysis.files.sections import LATEST_START_S
from analysis.files.study import SECTIONS
from analysis.files.tables import Column, read_table

type Row = dict[Any, Any]
type Span = tuple[int, float, float, str]  # line, start_s, end_s (NaN if it runs on), label

COLUMNS = (
    Column("song"),
    Column("section"),
    Column("file"),
    Column("annotator"),
    Column("start_s", "seconds", required=True, filled=True),
    Column("end_s", "seconds"),
    Column("gain_db", "number"),
    Column("label", "code", required=True),
    Column("synthesised", "boolean"),
)
SUFFIXES = (".txt", ".lab")
# These corpora name the folder after the song, and every song's files alike.
NAMED_BY_FOLDER = re.compile(r"salami_chords|textfile\d(_functions)?")
NOT_SECTIONS = re.compile(
    r"textfile\d_(upper|lower)case|full|majmin7?(inv)?|.*\.(bars|beats|tatums|segments)|readme|licen[cs]e",
    re.I,
)
TIME = r"[-+]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?"
LINE = re.compile(rf"({TIME})(?:\s+({TIME})(?=\s|$))?(?:\s+(.*))?")
# A comma after a decimal point separates cells, as Sonic Visualiser writes them.
COMMA_SEPARATED = re.compile(r"^(\d+\.\d+),(?:(\d+(?:\.\d+)?)(?:,|$))?")
# Audacity gives a label's frequencies after a backslash. A spreadsheet's #REF! is a lost time, not a comment.
COMMENT = re.compile(r"\\|#(?![A-Z/0]+[!?]?\t)")
LETTER = re.compile(r"[A-Z]{1,2}['′]*(/[A-Z]['′]*)?")
# Within a section: a phrase's letter, a leading instrument in brackets, or a mark of repetition.
DETAIL = re.compile(r"[a-z]{1,2}['′]*(/[a-z]['′]*)?|\(.*|[^(]*\)|x\d+|->|")


def read_annotations(path: Path) -> tuple[pd.DataFrame, list[InputError]]:
    """The sections in a table, an annotation file or a folder of either, and the files that were bad.

    Beside `COLUMNS`, each row has the `source` file and `line` that it came from. Of several annotations of
    one song, the first is read.
    """
    if path.is_dir() and (path / SECTIONS.file_name).is_file():
        path /= SECTIONS.file_name
    failures = []
    if path.is_dir():
        rows = []
        for song, file in _annotation_files(path).items():
            try:
                rows += [(song, str(file), *span) for span in read_spans(file)]
            except InputError as error:
                failures.append(error)
    elif path.suffix.lower() in SUFFIXES and not _is_table(path):
        rows = [(song_of(path), str(path), *span) for span in read_spans(path)]
    else:
        return _completed(_read_table(path)), []
    table = pd.DataFrame(rows, columns=["song", "source", "line", "start_s", "end_s", "label"])
    return _completed(table), failures


def song_of(path: Path) -> str:
    if NAMED_BY_FOLDER.fullmatch(path.stem):
        folder = path.absolute().parent
        return folder.parent.name if folder.name == "parsed" else folder.name
    return path.stem.removesuffix(".sections")


def read_spans(path: Path) -> list[Span]:
    """Lines of `start end label` (Audacity), or of `time labels` (SALAMI and Billboard)."""
    spans = []
    for line, text in _lines(path):
        if not (match := LINE.fullmatch(text)):
            raise InputError(
                f"{path}, line {line}: expected a time in seconds and a label, not “{text[:60]}”"
            )
        start_s, end_s = (float(time.replace(",", ".")) if time else math.nan for time in match.group(1, 2))
        label = match[3] or ""
        if match[2]:
            spans.append((line, start_s, math.nan if end_s == start_s else end_s, label))
        elif (function := _function(label)) is not None:
            spans.append((line, start_s, end_s, function))
    if not spans:
        raise InputError(f"{path}: there are no sections in it")
    return spans


def in_order(sections: Iterable[Row], duration_s: float, *, tolerance_s: float = 0.1) -> list[Row]:
    """One recording's sections by time. One without an end runs to the next, and none past `duration_s`."""
    ordered = sorted(sections, key=lambda row: (row["start_s"], math.isnan(row["end_s"]), row["end_s"]))
    completed = []
    for row, following in pairwise([*ordered, {"start_s": math.inf}]):
        next_s = following["start_s"]
        start_s, end_s, cause = row["start_s"], row["end_s"], ""
        if start_s < 0:
            cause = "the section starts before 0 s"
        elif start_s > LATEST_START_S or end_s > LATEST_START_S:
            cause = "a time is over four hours; give it in seconds, not milliseconds"
        elif end_s < start_s:
            cause = "the section ends before it starts"
        elif end_s > next_s + tolerance_s:
            other = following["line"]
            cause = f"the section runs to {end_s:g} s, over the one from {next_s:g} s on line {other}"
        if cause:
            raise InputError(f"{row['source']}, line {row['line']}: {cause}")
        end_s = min(next_s, duration_s, math.inf if math.isnan(end_s) else end_s)
        completed.append(row | {"end_s": max(start_s, end_s)})
    return completed


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Without comments and quotes, and with tabs between the cells."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text") from None
    for line, raw in enumerate(lines, start=1):
        text = COMMA_SEPARATED.sub(r"\1\t\2\t", raw.replace('"', "").replace(";", "\t").strip()).strip()
        if text and not COMMENT.match(text):
            yield line, text


def _is_table(path: Path) -> bool:
    above_times = takewhile(lambda text: not LINE.fullmatch(text), (text for _, text in _lines(path)))
    return any("label" in text.lower() for text in above_times)


def _function(labels: str) -> str | None:
    """The function among a line's labels, empty for a section without one, and None within a section."""
    words = [word.strip() for word in labels.partition("|")[0].split(",")]
    words = [word for word in words if not DETAIL.fullmatch(word)]
    if not words:
        return None
    functions = [word for word in words if not LETTER.fullmatch(word)]
    return functions[0] if functions else "non-music" if words[0].startswith("Z") else ""


def _annotation_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for file in sorted(folder.rglob("*"), key=lambda file: (file.name, file)):
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if hidden or file.suffix.lower() not in SUFFIXES or NOT_SECTIONS.fullmatch(file.stem):
            continue
        first = files.setdefault(song_of(file), file)
        if first != file and not NAMED_BY_FOLDER.fullmatch(file.stem):
            raise InputError(f"{file}: {first} is for a song of the same name; rename or remove one")
    if not files:
        raise InputError(f"{folder}: no {SECTIONS.file_name} or annotation files (.txt, .lab) in this folder")
    return dict(sorted(files.items()))


def _read_table(path: Path) -> pd.DataFrame:
    # The corpora's own tables call the song `id`, but beside a `song` that is something else.
    table = read_table(path, [*COLUMNS, Column("id")])
    if "song" not in table and "id" not in table:
        raise InputError(f"{path}: it needs a column song")
    table["song"] = table.get("song", table.get("id"))
    for line in table.index[table["song"].isna()][:1]:
        raise InputError(f"{path}, line {line}, column song: the cell is empty")
    if table.empty:
        raise InputError(f"{path}: there are no sections in it")
    if "annotator" in table:
        annotator = table["annotator"].fillna("")
        table = table[annotator == annotator.groupby(table["song"]).transform("first")]
    if "file" in table:
        table["file"] = table["file"].map(lambda file: str(path.absolute().parent / file), na_action="ignore")
    return table.reset_index().assign(source=str(path))


def _completed(table: pd.DataFrame) -> pd.DataFrame:
    table = table.reindex(columns=[*(column.name for column in COLUMNS), "source", "line"])
    table = table.astype(dict.fromkeys(["song", "section", "file", "label"], "str"))
    numbered = table["song"] + "-" + (table.groupby("song").cumcount() + 1).astype("str")
    return table.fillna({"section": numbered, "label": "", "gain_db": 0.0})
