import csv

import numpy as np
import pandas as pd
import pytest

from analysis.files.annotations import read_annotations
from analysis.files.chroma import read_chroma
from analysis.files.notes import read_tracks
from analysis.files.sections import read_sections
from analysis.files.tables import write_table
from analysis.files.trials import read_trials
from analysis.studies.covers.works import read_works
from analysis.studies.hooks.inputs import read_features
from analysis.studies.responses import read_responses
from analysis.studies.style.collection import _list_files, read_aliases
from hooked.catalogue.playlists import read_playlist
from tests.analysis.files.layouts import made_up_trials

FORMS = {
    "excel": lambda table: "\ufeff" + table.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
    "r": lambda table: table.set_axis(range(1, len(table) + 1)).to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "tabs": lambda table: table.to_csv(index=False, sep="\t"),
    "capitals, reversed": lambda table: table.iloc[:, ::-1].rename(columns=str.upper).to_csv(index=False),
    "title, empty rows": lambda table: (
        "First week\n\n" + table.to_csv(index=False, lineterminator="\n\n") + "," * (table.shape[1] - 1)
    ),
}
SONGS = pd.DataFrame({"song": ["NA", "007"], "section": ["a; b", "東京"]})
SECTIONS = SONGS.assign(file="é, 1.mp3", start_s=[1.25, 61.5])
FILES = pd.DataFrame({"file": ["é, 1.mp3", "007.mp3"]})
NOTES = ["A", "A#", "B", "C", "Db", "D", "Eb", "E", "F", "Fs", "G", "G#"]
CHROMA = pd.DataFrame(np.random.default_rng(0).random((30, 12)).round(4), columns=NOTES)


def players(path):
    write_table(made_up_trials(2), path.with_name("trials.csv"))
    return read_responses(path.parent).players


def chroma(path):
    frames, frame_rate = read_chroma(path)
    return pd.DataFrame(frames).assign(frame_rate=frame_rate)


def playlist(path):
    entries, _ = read_playlist(path, path.with_name)
    return pd.DataFrame([(e.path, e.song, *(s.start_s for s in e.spans)) for e in entries])


READERS = {
    "trials.csv": (read_trials, made_up_trials(2)),
    "sections.csv": (read_sections, SECTIONS),
    "features.csv": (
        lambda path: read_features(path).rename(columns=str.lower),
        SONGS.assign(loudness=[-1.5, 2.25]),
    ),
    "players.csv": (players, pd.DataFrame({"player": ["NA", "007"], "enjoyment": [3, 4]})),
    "annotations.txt": (
        lambda path: read_annotations(path)[0].drop(columns="line"),
        SECTIONS.assign(label=["verse", "chorus"]),
    ),
    "notes.csv": (
        lambda path: pd.DataFrame(read_tracks(path)[0].notes),
        pd.DataFrame({"start_s": [0.5, 1.25], "end_s": [1.25, 2.5], "midi": [60, 62]}),
    ),
    "chroma.csv": (chroma, CHROMA),
    "timed chroma.csv": (chroma, CHROMA.assign(time_s=np.arange(30) / 4)),
    "works.csv": (lambda path: pd.DataFrame(read_works(path)), FILES.assign(work="007")),
    "tracks.csv": (_list_files, FILES.assign(artist=["NA", "007"], album="a; b")),
    "aliases.csv": (
        lambda path: pd.DataFrame(read_aliases(path).items()),
        pd.DataFrame({"alias": ["NA", "007"], "artist": "é, 1"}),
    ),
    "playlist.csv": (playlist, FILES.assign(song=["NA", "007"], start_s=[1.25, 61.5])),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", READERS)
def test_a_table_reads_alike_whatever_program_saved_it(tmp_path, name, form):
    read, table = READERS[name]
    write_table(table, path := tmp_path / name)
    clean = read(path).reset_index(drop=True)
    path.write_bytes(FORMS[form](table).encode())
    assert len(clean) == len(table)
    pd.testing.assert_frame_equal(read(path).reset_index(drop=True), clean, check_like=True)
