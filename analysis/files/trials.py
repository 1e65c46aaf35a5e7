"""Reading trials in any of three layouts: the study folder's, MUSCLE's export, or Hooked on Music's table."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from analysis.files.cells import CellError, convert
from analysis.files.errors import InputError
from analysis.files.layouts import hooked_on_music, muscle
from analysis.files.progress import warn
from analysis.files.study import SECTIONS, TRIALS
from analysis.files.tables import Column, Source, column_names, read_table

# No one is given minutes to recognise a song, and no one answers within 200 ms: a median above this is
# in milliseconds.
LONGEST_MEDIAN_S = 200.0
# A browser's timer can let a tap through just after the time is up.
GRACE_S = 1.0


def read_trials(path: str | PathLike[str]) -> pd.DataFrame:
    """One row for each answered recognition question, under the columns of the study folder's trials.csv.

    `path` is a table, a folder or a ZIP. The result always has `player`, `section`, `response`, `rt_s`,
    `verified` (nullable) and `exposure`, and the other columns where the file has them. Texts are
    categorical. A timeout's `rt_s` is its `r_max_s`, where that is known.
    """
    with _located(Path(path)) as source:
        times: Mapping[str, str] = {}
        if source.name == muscle.MARK:
            trials, times = muscle.read_muscle(_folder_of(source)), muscle.TIMES
        elif hooked_on_music.MARK in column_names(source, [*TRIALS.columns, *hooked_on_music.COLUMNS]):
            trials, times = hooked_on_music.read_hooked_on_music(source), hooked_on_music.TIMES
        else:
            trials = _with_songs(read_table(source, TRIALS.columns), source)
        if trials.empty:
            raise InputError(f"{source}: there are no trials in it")
        _refuse_milliseconds(trials, source, times)
        _settle_responses(trials)
        # Other servers stored what no player can have done, and their files cannot be mended at the source.
        trials = _without_faults(trials, source) if times else _refuse_faults(trials, source)
    trials["exposure"] = count_hearings(trials)
    return trials


@contextmanager
def _located(path: Path) -> Iterator[Source]:
    """The file that holds the trials, be it `path` itself or within it."""
    if path.is_dir():
        yield _within(path)
    elif path.suffix.lower() == ".zip":
        try:
            with _archive(path) as archive:
                yield _within(zipfile.Path(archive))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or 'the ZIP is damaged'}") from None
        except EOFError, NotImplementedError, RuntimeError, zipfile.BadZipFile, zlib.error:
            raise InputError(f"{path}: this is not a ZIP, or it is damaged or encrypted") from None
    else:
        yield path


def _archive(path: Path) -> zipfile.ZipFile:
    with path.open("rb") as file:
        gzipped = file.read(2) == b"\x1f\x8b"
    if not gzipped:
        return zipfile.ZipFile(path)
    # MUSCLE's command `exportblock` gzips its ZIP, and still calls it .zip.
    unpacked = zlib.decompressobj(wbits=31).decompress(path.read_bytes(), muscle.MAX_BYTES)
    archive = zipfile.ZipFile(io.BytesIO(unpacked))
    archive.filename = str(path)
    return archive


def _within(folder: Source) -> Source:
    """Zipping a folder by hand puts its files one level down."""
    inner = [entry for entry in folder.iterdir() if entry.is_dir() and entry.name != "__MACOSX"]
    for place in [folder, *inner] if isinstance(folder, zipfile.Path) and len(inner) == 1 else [folder]:
        for name in (TRIALS.file_name, muscle.MARK):
            if (place / name).is_file():
                return place / name
    raise InputError(f"{folder}: it has no {TRIALS.file_name}, nor MUSCLE's {muscle.MARK}")


def _folder_of(source: Source) -> Source:
    return cast("Source", source.parent)


def _with_songs(trials: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A study folder may name each section's song in sections.csv alone."""
    beside = _folder_of(source) / SECTIONS.file_name
    if "song" not in trials and source.name == TRIALS.file_name and beside.is_file():
        sections = read_table(beside, [Column("song", required=True), Column("section", required=True)])
        songs = sections.drop_duplicates("section").set_index("section")["song"]
        trials["song"] = trials["section"].map(songs).astype("category")
    return trials


def _refuse_milliseconds(trials: pd.DataFrame, source: Source, times: Mapping[str, str]) -> None:
    for name in trials.columns.intersection(["rt_s", "vt_s", "r_max_s", "mute_s", "offset_s"]):
        seconds = trials[name].abs()
        if (median := seconds[seconds > 0].median()) > LONGEST_MEDIAN_S:
            raise InputError(
                f"{source}, column {times.get(name, name)}: its median is {median:g}; "
                "give seconds, not milliseconds"
            )


def _settle_responses(trials: pd.DataFrame) -> None:
    """Only a yes is verified, and a timeout is censored at the time allowed, whenever its timer fired."""
    trials["verified"] = trials["verified"].where(trials["response"] == "yes")
    limit = trials.get("r_max_s", pd.Series(index=trials.index, dtype=float))
    censored = limit.fillna(trials["rt_s"]).fillna(trials["rt_s"].max())
    trials["rt_s"] = trials["rt_s"].mask(trials["response"] == "timeout", censored)


def _faults(trials: pd.DataFrame) -> dict[str, pd.Series]:
    faults = {
        "the section is missing": trials["section"].isna(),
        "the recognition time is missing": trials["rt_s"].isna(),
        "the recognition time is negative": trials["rt_s"] < 0,
    }
    if "r_max_s" in trials:
        faults["the recognition time is longer than the time allowed"] = (
            trials["rt_s"] > trials["r_max_s"] + GRACE_S
        )
    return {cause: wrong for cause, wrong in faults.items() if wrong.any()}


def _refuse_faults(trials: pd.DataFrame, source: Source) -> pd.DataFrame:
    for cause, wrong in _faults(trials).items():
        raise InputError(f"{source}, line {wrong.idxmax()}, column rt_s: {cause}")
    return trials


def _without_faults(trials: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Unusable trials go, but still count as hearings of their song."""
    if not (faults := _faults(trials)):
        return trials
    trials["exposure"] = count_hearings(trials)
    unusable = pd.concat(faults, axis="columns").any(axis="columns")
    if unusable.all():
        raise InputError(f"{source}: no trial is usable, as {' or '.join(faults)}")
    for cause, wrong in faults.items():
        warn(f"{source}, from {trials.index.name} {wrong.idxmax()}: left out {wrong.sum()} where {cause}")
    trials = trials[~unusable].copy()
    for name in trials.select_dtypes("category"):
        trials[name] = trials[name].cat.remove_unused_categories()
    return trials


def count_hearings(trials: pd.DataFrame) -> pd.Series:
    """Which hearing of its song each trial is: `exposure`, else counted by `answered_at`, else the first."""
    given = pd.to_numeric(trials.get("exposure", pd.Series(index=trials.index, dtype=float))).astype(float)
    if given.hasnans and "answered_at" in trials:
        # A section whose song is unknown stands for a song of its own.
        heard = pd.factorize(trials["section"])[0]
        if "song" in trials:
            heard = np.where(trials["song"].isna(), heard, -2 - pd.factorize(trials["song"])[0])
        hearings = _moments(trials["answered_at"]).groupby([pd.factorize(trials["player"])[0], heard])
        given = given.where(given.notna(), hearings.rank(method="first").astype(float).set_axis(given.index))
    return given.fillna(1).astype("int32")


def _moments(times: pd.Series) -> pd.Series:
    """A table made in Python may still hold its dates as text."""
    if times.dtype.kind != "O":
        return times
    cells = times.astype("str").fillna("").reset_index(drop=True)
    try:
        return convert(cells, Column("answered_at", "datetime"), separator=",")
    except CellError as error:
        raise InputError(f"trials, column answered_at: {error.cause}") from None
