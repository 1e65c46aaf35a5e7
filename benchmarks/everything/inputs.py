"""The inputs at three sizes. All music is synthesised and all players are simulated, from fresh seeds."""

import random
import sys
from dataclasses import dataclass, replace
from pathlib import Path

lazy import numpy as np
lazy import pandas as pd

lazy from analysis.audio.decode import decode
lazy from analysis.files.tables import write_table
lazy from analysis.models.simulated_study import simulate_study
lazy from benchmarks.hook_study import EFFECTS, features_of
lazy from hooked.demo.arrangement import arrange
lazy from hooked.demo.songs import write_song
lazy from hooked.demo.transcriptions import write_transcription
lazy from hooked.demo.tunes import read_tunes
lazy from tests.analysis.audio.signals import write_audio

SEED, RATE = 2027, 44_100
SONGS_AN_ARTIST = 3
LABELS = frozendict(solo="instrumental")


@dataclass(frozen=True)
class Size:
    """`songs` have audio. The trials, on sections of their own, come with a table of features."""

    songs: int
    trials: int
    players: int
    sections: int


SIZES = frozendict(
    small=Size(songs=6, trials=2_000, players=100, sections=100),
    usual=Size(songs=9, trials=167_704, players=1_986, sections=1_715),
    large=Size(songs=90, trials=1_677_040, players=19_860, sections=17_150),
)


def write_inputs(folder: Path, size: Size) -> None:
    write_music(folder, size.songs)
    study = simulate_study(
        n_trials=size.trials,
        n_players=size.players,
        n_sections=size.sections,
        n_songs=size.sections // 5,
        effects=EFFECTS,
        seed=SEED,
    )
    random = np.random.default_rng(SEED)
    trials = study.trials.assign(
        simulated=True,
        mute_s=random.choice([2, 4], size.trials),
        continuation=random.choice(["in_place", "shifted"], size.trials),
        points=random.integers(-100, 100, size.trials),
    )
    write_table(trials, folder / "study" / "trials.csv")
    write_table(features_of(study.predictors, SEED), folder / "study" / "features.csv")
    truth = study.predictors.merge(study.sections[["section", "log_drift"]])
    write_table(truth, folder / "truth.csv")


def write_music(folder: Path, n_songs: int) -> None:
    """New songs, each of one tune's verse and another's chorus, in a new key and tempo."""
    chance, tunes, sections, tracks = random.Random(SEED), read_tunes(), [], []
    pairs = [(a, b) for a in tunes for b in tunes if a != b and a.beats_per_bar == b.beats_per_bar]
    for number, (first, second) in enumerate(chance.sample(pairs, n_songs)):
        artist = f"Synthesiser {number // SONGS_AN_ARTIST}"
        tune = replace(
            first,
            title=f"Song {number}",
            chorus=second.chorus,
            tempo_bpm=first.tempo_bpm * chance.uniform(0.9, 1.2),
            semitones_up=chance.randrange(-2, 6),
        )
        file, notes = write_song(folder / "songs", tune), write_transcription(folder / "notes", tune)
        tracks.append({"file": file, "artist": artist})
        sections += [
            (tune.title, f"{number}-{at}", file, start_s, LABELS.get(part, part), notes)
            for at, (part, start_s) in enumerate(arrange(tune).parts)
        ]
    columns = ["song", "section", "file", "start_s", "label", "transcription"]
    write_table(pd.DataFrame(sections, columns=columns), folder / "sections.csv")
    write_table(pd.DataFrame(tracks), folder / "tracks.csv")
    write_table(pd.DataFrame(tracks).rename(columns={"artist": "work"}), folder / "works.csv")
    ninth = [decode(track["file"], rate=RATE).mean(axis=0) for track in tracks[::9]]
    write_audio(folder / "long.flac", np.concatenate(ninth), RATE)


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]), SIZES[sys.argv[2]])
