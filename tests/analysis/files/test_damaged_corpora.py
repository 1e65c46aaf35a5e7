"""Whatever happens to a file that we parse, it gives sound values or a message, in little time and memory."""

import gzip
import json
import time
import tracemalloc
from contextlib import suppress
from io import BytesIO
from itertools import pairwise

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.features.symbolic.first_order import LEAST_NOTES, first_order
from analysis.features.symbolic.line import single_line
from analysis.features.symbolic.mtypes import count_mtypes
from analysis.files.annotations import in_order, read_annotations
from analysis.files.chroma import read_chroma
from analysis.files.errors import InputError
from analysis.files.notes import read_tracks
from analysis.files.trials import read_trials
from hooked.catalogue.playlists import read_playlist
from tests.analysis.files import layouts

MOST_CPU_S, MOST_BYTES = 10, 300_000_000
TRIALS = layouts.made_up_trials(1, 1)
FIXTURES = layouts.muscle_fixtures(TRIALS)
FRAMES = np.random.default_rng(0).integers(9, size=(3, 12), dtype=np.uint8)
INSERTS = [
    *(bytes([byte]) for byte in b'\0\xff\x7f\x80\n\t,;-.0"(#'),
    b"e99",
    b"e-320",
    b"nan",
    b"9" * 400,
    b"\xff" * 200,
]


def saved(save):
    save(file := BytesIO())
    return file.getvalue()


def midi():
    file = mido.MidiFile()
    track = file.add_track("Melody")
    track += [mido.MetaMessage(kind) for kind in ("set_tempo", "key_signature", "smpte_offset")]
    for note in (60, 62, 62, 67, 64):
        track += [mido.Message("note_on", note=note), mido.Message("note_off", note=note, time=200)]
    return saved(lambda buffer: file.save(file=buffer))


def check_annotations(path):
    sections = in_order(read_annotations(path)[0].to_dict("records"), 60)
    assert all(0 <= row["start_s"] <= row["end_s"] <= 4 * 3600 for row in sections)
    assert all(one["end_s"] <= next_one["start_s"] for one, next_one in pairwise(sections))


def check_notes(path):
    for track in read_tracks(path):
        line, _ = single_line(track.notes)
        assert (np.diff(line.onsets_s) > 0).all()
        assert (line.durations_s > 0).all()
        if len(line.pitches) >= LEAST_NOTES:
            assert np.isfinite(list(first_order(line, count_mtypes(line)).values())).all()


def check_chroma(path):
    frames, frame_rate = read_chroma(path)
    assert frames.shape[1] in (12, 24)
    assert ((frames >= 0) & (frames < np.inf)).all()
    assert frame_rate is None or 0 < frame_rate < np.inf


def check_trials(path):
    if path.name == "results.json":
        for name in ("sessions.json", "sections.json"):
            path.with_name(name).write_text(json.dumps(FIXTURES[name]))
    trials = read_trials(path)
    assert trials["rt_s"].between(0, np.inf, inclusive="left").all()
    assert trials["response"].isin(["yes", "no", "timeout"]).all()


def check_playlist(path):
    entries, _ = read_playlist(path, path.with_name)
    assert all(0 <= span.start_s < np.inf for entry in entries for span in entry.spans)


MUSCLE = saved(lambda file: layouts.write_muscle(FIXTURES, file))
SAMPLES = {
    "results.json": (check_trials, json.dumps(FIXTURES["results.json"]).encode()),
    "muscle.zip": (check_trials, MUSCLE),
    "gzipped.zip": (check_trials, gzip.compress(MUSCLE, mtime=0)),
    "hooked on music.csv": (check_trials, saved(lambda file: layouts.write_hooked_on_music(TRIALS, file))),
    "playlist.csv": (check_playlist, b"file,song,start_s,end_s,year\na.mp3,a,1,20,1999\na.mp3,a,20,,1999\n"),
    "muscle playlist.csv": (check_playlist, b"Band,Tune,12.5,30,a.mp3,0,1\nOther,Air,0,30,b.mp3,0,2\n"),
    "audacity.txt": (check_annotations, b"0.0\t10.5\tverse\n10.5\t20\tchorus\n"),
    "salami.txt": (check_annotations, b"0.0\tA, a, Verse, (voice\n4.5\tb\n10.5\tB, chorus, | C |\n20\tEnd"),
    "sections.csv": (
        check_annotations,
        b"song,annotator,start_s,end_s,label\na,1,0,9,verse\na,1,9,,chorus\n",
    ),
    "notes.csv": (check_notes, b"start_s,end_s,midi,track\n0,1,60,a\n1,2,62,a\n2,3.5,59,a\n4,5,64,a\n"),
    "notes.mid": (check_notes, midi()),
    "chroma.npy": (check_chroma, saved(lambda file: np.save(file, FRAMES))),
    "chroma.npz": (check_chroma, saved(lambda file: np.savez_compressed(file, FRAMES, frame_rate=4))),
    "chroma.csv": (
        check_chroma,
        saved(lambda file: np.savetxt(file, np.c_[[0, 0.1, 0.2], FRAMES], "%g", ",")),
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_soundly_or_refused(tmp_path, name):
    check, whole = SAMPLES[name]
    (path := tmp_path / name).write_bytes(whole)
    check(path)
    inserts = st.sampled_from(INSERTS) | st.binary(max_size=2)

    @given(
        st.lists(st.tuples(st.integers(0, len(whole)), st.integers(0, 3), inserts), min_size=1, max_size=3)
    )
    def after(edits):
        content = bytearray(whole)
        for at, length, insert in edits:
            content[at : at + length] = insert
        path.write_bytes(content)
        began_s = time.process_time()
        with suppress(InputError):
            check(path)
        assert time.process_time() - began_s < MOST_CPU_S
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES

    tracemalloc.start()
    try:
        after()
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("old", "new"), [('"pk": 1,', f'"pk": {"9" * 31},'), ("501", "1e999"), (": 15}", ": 1e999}")]
)
def test_a_number_beyond_any_range_in_muscles_export_is_refused(tmp_path, old, new):
    (path := tmp_path / "results.json").write_text(json.dumps(FIXTURES[path.name]).replace(old, new))
    with pytest.raises(InputError, match=r"MUSCLE writes it|not a Django fixture"):
        check_trials(path)


@pytest.mark.parametrize("length", [200, 1_000_000])
def test_a_midi_time_without_end_is_refused(tmp_path, length):
    events = b"\xff" * length + b"\0\x90\x3c\x40"
    (path := tmp_path / "a.mid").write_bytes(midi()[:18] + len(events).to_bytes(4) + events)
    with pytest.raises(InputError, match="damaged"):
        read_tracks(path)
