"""Playlists: ours, which has a header and may be a sections table, and MUSCLE's, which has none."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.files.errors import InputError
from analysis.files.sections import LATEST_START_S
from analysis.files.tables import Column, column_names, read_table, refuse_rows
from hooked.catalogue.entries import Entry, Span

type Finder = Callable[[str], Path]  # raises InputError with the cause alone

MAX_ROWS = 50_000
MAX_BYTES = 20 << 20
# Several files of one song are cut from it, unless they are longer than any clip.
LONGEST_PRECUT_S = 90
LONGEST_TEXT = frozendict(title=300, artist=300, playlist=100, label=100)
DETAILS = ("title", "artist", "year", "popularity", "playlist")
OURS = (
    Column("file", required=True, filled=True, aliases=("filename", "path", "audio")),
    Column("song"),
    Column("title", aliases=("name",)),
    Column("artist"),
    Column("year", "integer"),
    Column("popularity", "number"),
    Column("playlist"),
    Column("start_s", "seconds", aliases=("start",)),
    Column("end_s", "seconds", aliases=("end",)),
    Column("label", "code"),
    Column("position_s", "seconds"),
)
MUSCLE = (
    Column("artist", required=True),
    Column("title", required=True, aliases=("name",)),
    Column("start_time", "seconds", required=True, filled=True),
    Column("duration", "seconds", required=True, filled=True),
    Column("file", required=True, filled=True, aliases=("filename",)),
    Column("label", "code", aliases=("tag",)),
    Column("group", "code"),
)


def read_playlist(path: Path, find: Finder) -> tuple[list[Entry], list[InputError]]:
    """An entry for each file that `find` finds, and a line for each row whose audio is missing."""
    rows = _read_rows(path)
    found, causes = _look_up(rows["file"].unique(), find)
    missing = [
        InputError(f"{path}, line {line}: {name}: {causes[name]}")
        for line, name in rows["file"].items()
        if name in causes
    ]
    # Counted before the missing files go, so that a clip is a clip however few of its song's have come.
    rows["files_of_song"] = rows.groupby("song")["file"].transform("nunique")
    by_file: dict[Path, list[dict[Any, Any]]] = defaultdict(list)
    for line, row in zip(rows.index, rows.to_dict("records"), strict=True):
        if row["file"] in found:
            given = {name: value for name, value in row.items() if not pd.isna(value)}
            by_file[found[row["file"]]].append(given | {"place": f"{path}, line {line}"})
    return [_entry(file, naming) for file, naming in by_file.items()], missing


def among(files: Iterable[tuple[str, Path]]) -> Finder:
    """Find a file among named ones by the end of its path, whatever the letter case or kind of slash."""
    by_name = defaultdict(list)
    for name, path in files:
        by_name[_parts(name)[0]].append((_parts(name), path))

    def find(name: str) -> Path:
        wanted = _parts(name)
        by_depth = defaultdict(set)
        for parts, path in by_name.get(wanted[0], []):
            same = [ours == theirs for ours, theirs in zip(parts, wanted, strict=False)]
            if all(same):
                by_depth[len(same)].add(path)
        if not by_depth:
            raise InputError("the audio file is missing")
        best, *others = by_depth[max(by_depth)]
        if others:
            raise InputError("several files have this name")
        return best

    return find


def _look_up(names: Iterable[str], find: Finder) -> tuple[dict[str, Path], dict[str, str]]:
    """The file for each name, or else the cause."""
    by_file, causes = defaultdict(list), {}
    for name in names:
        try:
            by_file[find(name)].append(name)
        except InputError as cause:
            causes[name] = str(cause)
    found: dict[str, Path] = {}
    for file, its_names in by_file.items():
        # Without its folder, one a.mp3 would pass for both verse/a.mp3 and chorus/a.mp3.
        if all(len(set(level)) == 1 for level in zip(*map(_parts, its_names), strict=False)):
            found |= dict.fromkeys(its_names, file)
        else:
            causes |= dict.fromkeys(its_names, "files of several folders have this name; keep their folders")
    return found, causes


def _parts(name: str) -> list[str]:
    """A path from its file's name upward."""
    parts = unicodedata.normalize("NFC", name).casefold().replace("\\", "/").split("/")
    return [part for part in reversed(parts) if part != "."] or [name]


def _read_rows(path: Path) -> pd.DataFrame:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a playlist may be at most {MAX_BYTES >> 20} MB")
    names = set(column_names(path, OURS))
    if {"start_time", "duration"} <= names:
        rows = _from_muscle(read_table(path, MUSCLE))
    elif "file" in names or len(names & {column.name for column in OURS}) >= min(2, len(names)):
        rows = read_table(path, OURS)
    else:
        rows = _from_muscle(read_table(path, MUSCLE, header=False))
    if not 0 < len(rows) <= MAX_ROWS:
        raise InputError(f"{path}: a playlist has 1 to {MAX_ROWS:,} rows, and this has {len(rows):,}")
    _check(rows, path)
    # Without a name for the song, clips belong together by artist and title, and whole files stand alone.
    texts = rows.reindex(columns=["song", "artist", "title", "position_s"]).astype(object)
    named = (texts["artist"].fillna("") + "\n" + texts["title"].fillna(rows["file"])).str.casefold()
    named = named.str.normalize("NFKC")  # a no-break space in one row must not split a song
    songs = texts["song"].fillna(named.where(texts["position_s"].notna(), rows["file"]))
    rows["song"] = songs.str.normalize("NFC")
    return rows


def _from_muscle(rows: pd.DataFrame) -> pd.DataFrame:
    songs = rows.groupby(["artist", "title"], dropna=False)
    # `group` is whatever an experiment needed. It names playlists where it gathers whole songs.
    if (
        "group" in rows
        and songs["group"].nunique().max() == 1
        and 1 < rows["group"].nunique() < songs.ngroups
    ):
        rows["playlist"] = rows["group"]
    return rows.assign(position_s=rows["start_time"])


def _check(rows: pd.DataFrame, path: Path) -> None:
    faults = {}
    for name in rows.columns.intersection(["start_time", "duration", "start_s", "end_s", "position_s"]):
        faults[f"{name} is negative"] = rows[name] < 0
        faults[f"{name} is over four hours; give it in seconds"] = rows[name] > LATEST_START_S
    for name in rows.columns.intersection(list(LONGEST_TEXT)):
        limit = LONGEST_TEXT[name]
        faults[f"{name} is longer than {limit} characters"] = rows[name].astype("str").str.len() > limit
    if "year" in rows:
        faults["year is not between 1000 and 2999"] = ~rows["year"].fillna(2000).between(1000, 2999)
    if "start_s" in rows:
        starts = rows[["file", "start_s"]].round(3)
        others_start = starts.groupby("file")["start_s"].transform("count") > 0
        faults["start_s is empty, but other rows give one for this file"] = (
            starts["start_s"].isna() & others_start
        )
        faults["an earlier row has this file and start_s"] = starts.duplicated() & others_start
    if "end_s" in rows and "start_s" in rows:
        faults["end_s is not after start_s"] = rows["end_s"].round(3) <= rows["start_s"].round(3)
    refuse_rows(path, rows, faults)


def _span(row: dict[Any, Any], start_s: float) -> Span:
    return Span(start_s, row.get("end_s"), row.get("label", ""), place=row["place"])


def _entry(file: Path, rows: list[dict[Any, Any]]) -> Entry:
    """The rows that name one file, without their empty cells."""
    first = {name: value for row in reversed(rows) for name, value in row.items()}
    details = frozendict({name: first[name] for name in DETAILS if name in first})
    position_s, whole_from_s = first.get("position_s"), None
    if "start_time" not in first:
        spans = [_span(row, row["start_s"]) for row in rows if "start_s" in row]
        if placed := [row for row in rows if "position_s" in row]:
            # As in a sections table, it is the place of the row's section, which need not start the file.
            position_s = max(round(placed[0]["position_s"] - placed[0].get("start_s", 0), 3), 0)
        elif first["files_of_song"] > 1:
            position_s = 0
        if position_s is not None and not spans:
            spans = [_span(first, 0)]
    elif len({row["start_time"] for row in rows}) > 1:
        spans, position_s = [_span(row, row["start_time"]) for row in rows], None
    else:
        spans = [_span(first, 0)]
        shortest_s = LONGEST_PRECUT_S if first["files_of_song"] > 1 else 0
        whole_from_s = max(first["start_time"] + first["duration"] - 0.5, first["duration"] + 5, shortest_s)
    return Entry(file, first["place"], details, tuple(spans), first["song"], position_s, whole_from_s)
