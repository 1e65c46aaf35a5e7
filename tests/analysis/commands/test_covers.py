import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from filelock import FileLock

from analysis import CoverIndex
from analysis.studies.covers import store
from analysis.studies.covers.scoring import SYSTEMS
from analysis.studies.covers.signature import Signature
from analysis.studies.covers.works import read_works
from hooked.cli import main
from tests.analysis.audio.signals import write_audio
from tests.analysis.studies.covers.music import AUDIO_RATE, sound


def covers(*words):
    return CliRunner().invoke(main, ["covers", *map(str, words), "--jobs", "1"])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("covers")
    (folder / "songs").mkdir()
    for seed, name in enumerate(["007", "NA", "Zoë $^$ 歌"]):
        write_audio(folder / f"songs/{name}.flac", sound(seed), AUDIO_RATE)
    write_audio(folder / "slow.mp3", sound(2, semitones=2, chord_s=1.2), AUDIO_RATE, bit_rate=32_000)
    assert covers("index", folder / "songs", "--out", folder / "index").exit_code == 0
    return folder


@pytest.fixture
def here(made, tmp_path, monkeypatch):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_re_encoded_transposed_and_slowed_copy_finds_its_original(here):
    assert covers("query", "index", "slow.mp3", "--out", "found.csv", "--plots", "plots").exit_code == 0
    table = pd.read_csv("found.csv", dtype=str, keep_default_na=False)
    assert table.loc[0, ["query", "song", "rank", "semitones"]].tolist() == ["slow", "Zoë $^$ 歌", "1", "-2"]
    assert set(table["query_file"]) == {str(here / "slow.mp3")}
    assert set(table["song"][1:]) == {"007", "NA"}
    assert (here / "plots/slow.png").read_bytes().startswith(b"\x89PNG")
    assert CoverIndex.open("index").query("slow.mp3")["song"].tolist() == table["song"].tolist()


def test_moved_and_changed_files_keep_their_names_and_a_namesake_is_numbered(here):
    assert covers("index", "songs", "--out", "own").exit_code == 0
    assert "added: 0. Already there: 3." in covers("index", "own/../songs", "--out", "own").stderr
    (here / "songs/NA.flac").rename("songs/again.flac")
    shutil.copy("slow.mp3", "songs/007.mp3")
    write_audio(here / "songs/007.flac", sound(5, 6), AUDIO_RATE)
    assert "added: 2. Already there: 2. In the index: 4." in covers("index", "songs", "--out", "own").stderr
    entries = store.read_index(here / "own")
    assert entries["NA"].file == str(here / "songs/again.flac")
    assert entries["007 (2)"].file == str(here / "songs/007.mp3")
    assert len(entries["007"].signature.progression) == 15


def test_identical_files_keep_their_own_names_when_their_folder_moves(here):
    shutil.copy("songs/NA.flac", "songs/twin.flac")
    covers("index", "songs", "--out", "own")
    (here / "songs").rename("moved")
    assert "added: 0. Already there: 4." in covers("index", "moved", "--out", "own").stderr
    assert all(
        each.file == str(here / f"moved/{song}.flac") for song, each in store.read_index(here / "own").items()
    )


def test_only_one_command_adds_to_an_index_at_a_time(here):
    with FileLock("index/.lock"):
        assert "another command is adding" in covers("index", "slow.mp3", "--out", "index").stderr
    assert covers("index", "slow.mp3", "--out", "index").exit_code == 0


@pytest.mark.parametrize("wrapper", ["", "all/"])
def test_a_work_is_a_folder_with_all_that_is_below_it(tmp_path, wrapper):
    for name in ("Fever/Lee/a.mp3", "Fever/b.mp3", "Hey/c.mp3", "x.mp3"):
        (tmp_path / wrapper / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / wrapper / name).touch()
    works = {version.file.stem: version.work for version in read_works(tmp_path)}
    assert works == {"a": "Fever", "b": "Fever", "c": "Hey", "x": None}


def test_an_interrupted_index_can_be_searched_and_finished(here, monkeypatch):
    save = np.savez

    def interrupt_the_second(scratch, **arrays):
        save(scratch, **arrays)
        if "NA" in arrays.get("song", []):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(store, "FIRST_BATCH", 1)
        patch.setattr(np, "savez", interrupt_the_second)
        assert covers("index", "songs", "--out", "new").exit_code == 1
    (here / "new/.partial-0.npz").write_bytes(b"PK")  # as a kill would leave it
    assert list(CoverIndex.open("new").signatures) == ["007"]
    assert "added: 2. Already there: 1." in covers("index", "songs", "--out", "new").stderr
    stored = CoverIndex.open("new").signatures["NA"]
    np.testing.assert_array_equal(stored.progression, Signature.of("songs/NA.flac").progression)


@pytest.mark.parametrize(
    "words", [("index", "songs", "--out", "new"), ("query", "index", "songs", "--out", "new")]
)
def test_silence_and_a_short_clip_are_named_and_the_rest_is_done(here, words):
    write_audio(here / "songs/silent.flac", 0 * sound(0), AUDIO_RATE)
    write_audio(here / "songs/two.flac", sound(0, 2), AUDIO_RATE)
    result = covers(*words)
    assert result.exit_code == 1
    assert (
        "silent.flac: the audio is silent" in result.stderr and "two.flac: only 2 s of sound" in result.stderr
    )
    assert len(CoverIndex.open("new")) == 3 if words[0] == "index" else len(pd.read_csv("new")) == 9


@pytest.mark.parametrize(
    ("pattern", "content", "cause"),
    [
        ("*", None, "index: the index is empty"),
        ("*.npz", None, "index: the index is empty"),
        ("*.json", None, "index: this is not an index"),
        (
            "*.json",
            '{"format": "hooked-covers", "version": 0}',
            "has version 0, and this Hooked reads version 1",
        ),
        ("*.json", "[", "this is not the header of an index"),
        ("*.npz", "PK\3\4", "this part of the index is damaged"),
    ],
)
def test_an_index_that_cannot_be_searched_gets_one_line(here, pattern, content, cause):
    for file in (here / "index").glob(pattern):
        file.write_text(content) if content else file.unlink()
    result = covers("query", "index", "slow.mp3", "--out", "found.csv")
    assert result.exit_code == 1 and result.stderr.count("\n") == 1 and cause in result.stderr
    assert not (here / "found.csv").exists()


def test_a_folder_of_other_things_does_not_become_an_index(here):
    assert "songs: this is not an index" in covers("index", "slow.mp3", "--out", "songs").stderr
    assert len(list((here / "songs").iterdir())) == 3


def test_every_system_is_scored_from_audio(here):
    rows = "slow.mp3,a,query\nsongs/Zoë $^$ 歌.flac,a,candidate\nsongs/007.flac,,\nsongs/NA.flac,,\n"
    (here / "works.csv").write_text(f"file,work,role\n{rows}")
    assert covers("score", "works.csv", "--system", "all", "--out", "scores.csv").exit_code == 0
    table = pd.read_csv("scores.csv", index_col="system")
    assert tuple(table.index) == SYSTEMS
    assert table.loc[["global", "default"]].to_numpy().tolist() == 2 * [[1, 3, 1, 1, 1]]
    assert "expected one of bihistogram" in covers("score", "works.csv", "--system", "qmax").stderr
