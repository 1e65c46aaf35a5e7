"""Ranking the sections of songs that nobody has played, and saying why."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.features.measurements import FILE as CORPUS_FILE
from analysis.features.measurements import Measurements
from analysis.features.names import FEATURES, RHYTHM_FEATURES
from analysis.files.cells import fold
from analysis.files.display import Block, Displayed
from analysis.files.errors import BatchError, InputError
from analysis.files.parallel import Workers, map_files
from analysis.files.sections import read_sections
from analysis.files.tables import column_names
from analysis.studies.hooks.inputs import read_features
from analysis.studies.hooks.ranker import Ranker
from analysis.studies.responses import require_columns
lazy from analysis.audio.decode import find_audio
lazy from analysis.audio.recording import Recording
lazy from analysis.audio.series import HOOK_SERIES, LEVEL, STRUCTURE_SERIES
lazy from analysis.audio.structure import find_structure
lazy from analysis.features.hook import EXCERPT_S, describe, measure_sections
lazy from analysis.studies.segmentation import segment_files

DESCRIPTION = ["song", "section", "file", "title", "artist", "start_s", "end_s", "letter", "label"]
AUDIO_LEFT = "audio_left_s"
REASONS = 3
CUT_SHORT = "too near the end of the song to be judged"


@dataclass(frozen=True, repr=False)
class Ranking(Displayed):
    sections: pd.DataFrame
    notes: list[str]
    """What must be said with the ranking, such as its accuracy on songs left out of the fit."""
    failures: list[InputError]

    def _summary(self) -> list[Block]:
        return [
            *self.notes,
            *map(str, self.failures),
            self.sections[["song", "section", "rank", "score", "why"]],
        ]


def find_hooks(
    paths: Iterable[str | PathLike[str]], model: str | PathLike[str], *, workers: Workers = Workers()
) -> Ranking:
    """Rank the sections of audio files and folders, or of one table of sections or of features."""
    files, folder = [Path(path) for path in paths], Path(model)
    ranker = Ranker.load(folder)
    wanted, notes = set(ranker.scoring.means.index), list(ranker.notes)
    table = files[0] if len(files) == 1 and files[0].suffix.lower() in (".csv", ".tsv") else None
    if table and {name.lower() for name in wanted} & set(column_names(table)):
        if any(name.endswith("_corpus") for name in wanted):
            notes.append(
                "The table's _corpus features must compare with the study's songs. If `hooked features` made "
                "them from other songs, give the table of sections instead."
            )
        return Ranking(_rank(read_features(table), ranker, str(table)), notes, [])
    if unknown := sorted(wanted - FEATURES.keys() - RHYTHM_FEATURES.keys()):
        raise InputError(
            f"{folder}: this model was fitted to features that Hooked cannot measure from audio, such as "
            f"{unknown[0]}; give a table of those features instead"
        )
    sections, failures = _levelled_sections(table, files, ranker.level_lufs, workers)
    rhythm = bool(wanted & RHYTHM_FEATURES.keys())
    # The first pass left every series in the cache, so new processes would cost more than they save.
    measurements, unmeasured = measure_sections(sections, workers=Workers(jobs=1), rhythm=rhythm)
    if not len(measurements.sections):
        raise BatchError([*failures, *unmeasured])
    if (folder / CORPUS_FILE).exists():
        corpus = Measurements.load(folder)
    else:
        corpus = measurements.only([])
        notes.append(
            "This model was fitted without its audio, so conventionality is inferred from the other features."
        )
    features = describe(measurements, reference=corpus, weights=ranker.corpus_weights, rhythm=rhythm)
    described = sections[sections.columns.intersection([*DESCRIPTION, AUDIO_LEFT])].merge(
        features.drop(columns="song"), on="section"
    )
    return Ranking(_rank(described, ranker, str(folder)), notes, [*failures, *unmeasured])


def rank_sections(features: pd.DataFrame, model: str | PathLike[str]) -> pd.DataFrame:
    """Rank a table with `song`, `section` and the model's features.

    `score` is the predicted log drift rate less the song's mean, and is the sum of the columns after `why`.
    """
    return _rank(features, Ranker.load(Path(model)), "features")


def _rank(features: pd.DataFrame, ranker: Ranker, source: str) -> pd.DataFrame:
    lacking = {fold(name): name for name in ranker.scoring.means.index if name not in features}
    features = features.rename(columns=lambda name: lacking.get(fold(str(name)), name))
    require_columns(features, ["song", "section", *ranker.scoring.means.index], source)
    for line in features.index[features["song"].isna()][:1]:
        raise InputError(f"{source}, line {line}, column song: is empty")
    features = features.reset_index(drop=True)
    songs = features["song"]
    parts = ranker.contributions(features, songs)
    ranked = features[[name for name in DESCRIPTION if name in features]].assign(
        rank=0, score=parts.sum(axis=1), why=[_why(row, ranker.effects) for _, row in parts.iterrows()]
    )
    # No player was ever dealt a few seconds of fade-out, and the model's guess about one would be wild.
    short = features.get(AUDIO_LEFT, pd.Series(np.inf, features.index)) < EXCERPT_S / 2
    short &= ~short.groupby(songs).transform("all")
    ranked.loc[short, "why"] = CUT_SHORT
    ranked["rank"] = (
        (ranked["score"] - 1e6 * short).groupby(songs).rank(ascending=False, method="first").astype(int)
    )
    ranked = ranked.join(parts.add_prefix("from "))
    return ranked.iloc[np.lexsort([ranked["rank"].to_numpy(), pd.factorize(songs)[0]])].reset_index(drop=True)


def _why(parts: pd.Series[float], effects: pd.Series[float]) -> str:
    """The largest contributions, such as "more Melodic Conventionality (+0.12); less Intensity (-0.04)"."""
    ranked = sorted(zip(parts, effects, effects.index, strict=True), key=lambda part: -abs(part[0]))
    reasons = [
        f"{'more' if value * effect > 0 else 'less'} {name} ({value:+.2f})"
        for value, effect, name in ranked[:REASONS]
        if abs(value) >= 0.005
    ]
    return "; ".join(reasons) or "much like the rest of its song"


def _levelled_sections(
    table: Path | None, paths: list[Path], level_lufs: float | None, workers: Workers
) -> tuple[pd.DataFrame, list[InputError]]:
    """The sections to rank, each song with the gain that brings it to the level of the study's songs."""
    given = read_sections(table) if table else None
    files = find_audio(paths) if given is None else [Path(file) for file in given["file"].unique()]
    batch = map_files(partial(_listen, segment=given is None), files, workers=workers, label="Listening")
    if not batch.done:
        raise BatchError(batch.failed)
    heard = pd.DataFrame(
        [(str(file.absolute()), *found) for file, found in batch.done], columns=["file", "lufs", "length_s"]
    )
    failures = batch.failed
    if given is None:
        given, unsegmented = segment_files([file for file, _ in batch.done], workers=Workers(jobs=1))
        failures += unsegmented
        if given.empty:
            raise BatchError(failures)
    sections = given.merge(heard.drop_duplicates("file"), on="file")
    sections[AUDIO_LEFT] = sections["length_s"] - sections["start_s"]
    if level_lufs is not None and "gain_db" not in sections:
        sections["gain_db"] = level_lufs - sections.groupby("song")["lufs"].transform("mean")
    return sections, failures


def _listen(path: Path, *, segment: bool) -> tuple[float, float]:
    """Decode a song once for all that follows, and return its loudness in LUFS and its length in seconds."""
    recording = Recording(path)
    recording.prepare(LEVEL, *HOOK_SERIES, *(STRUCTURE_SERIES if segment else ()))
    if segment:
        find_structure(recording)
    return recording.loudness_lufs, recording.duration_s
