import numpy as np
import pytest

from analysis import CoverIndex, InputError
from analysis.features.alignment import Match
from analysis.studies.covers.duplicates import find_duplicates, kind_of
from analysis.studies.covers.signature import Signature
from tests.analysis.studies.covers.music import RATE, song, version

SONGS = {f"{seed:04}": song(seed) for seed in range(12)}


@pytest.fixture(scope="module")
def index():
    return CoverIndex.from_chroma(SONGS, RATE)


@pytest.mark.parametrize(("semitones", "tempo"), [(0, 1), (3, 0.8), (-6, 1.25), (5, 1.1)])
def test_a_version_finds_its_song_and_key(index, semitones, tempo):
    table = index.query(version(SONGS["0007"], semitones=semitones, tempo=tempo, swapped=True))
    assert table.loc[0, ["song", "semitones"]].tolist() == ["0007", -semitones]
    assert sorted(table["song"]) == list(SONGS) and table["distance"].is_monotonic_increasing
    assert (table["same"] != "").tolist() == [True] + 11 * [False]


def test_a_clip_and_treble_alone_at_another_rate_find_their_song(index):
    assert index.query(version(SONGS["0003"][200:320]))["song"][0] == "0003"
    assert index.query(SONGS["0003"][::2, 12:], RATE / 2)["song"][0] == "0003"


def test_only_the_shortlist_is_aligned(index):
    table = index.search(Signature.from_chroma(version(SONGS["0003"]), RATE), alignments=1)
    assert table.loc[table["distance"] <= 1, "song"].tolist() == ["0003"]


def test_a_large_index_aligns_few_songs_and_still_finds_a_version():
    songs = {seed: song(seed, 120) for seed in range(400)}
    table = CoverIndex.from_chroma(songs, RATE).query(version(songs[123], semitones=4, tempo=0.9))
    assert table["song"][0] == 123 and (table["distance"] <= 1).sum() <= 200


@pytest.mark.parametrize(
    ("chroma", "cause"),
    [
        (0 * song(0), "the chroma is silent"),
        (song(0, 2), "only 2 s of sound, and finding versions takes at least 5 s"),
        (np.pad(song(0, 2), ((300, 300), (0, 0))), "only 2 s of sound"),
        (np.zeros((0, 12)), "only 0 s of sound"),
        (np.ones((200, 12)), "the chroma holds no pitch"),
        (song(0).T, "chroma: expected frames × 12"),
        (song(0) * np.nan, "chroma, frame 0: expected a number"),
    ],
)
def test_bad_chroma_is_refused_by_name_and_cause(index, chroma, cause):
    with pytest.raises(InputError, match=f"query: {cause}"):
        index.query(chroma)
    with pytest.raises(InputError, match=f"song b: {cause}"):
        CoverIndex.from_chroma({"b": chroma}, RATE)


def test_an_empty_index_is_refused():
    with pytest.raises(InputError, match="the index is empty"):
        CoverIndex.from_chroma({}, RATE)


def test_a_notebook_shows_the_index_and_an_alignment(index):
    assert "versions: 12." in repr(index) and "<td>0011</td>" in index._repr_html_()
    assert index.draw(version(SONGS["0001"]), "0001")._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="song 1: it is not in the index"):
        index.draw(SONGS["0001"], 1)


def test_duplicates_are_told_apart_as_recordings_and_works(index):
    drone = np.tile(song(0)[:1], (600, 1))
    more = {"copy": SONGS["0001"][7:], "cover": version(SONGS["0002"], semitones=2, tempo=0.9, noise=0.8)}
    more |= {"drone": drone, "other drone": 2 * drone[50:]}
    songs = index.signatures | {name: Signature.from_chroma(chroma, RATE) for name, chroma in more.items()}
    pairs = [("0001", "copy", "recording"), ("0002", "cover", "work")]
    assert [pair[:3] for pair in find_duplicates(songs)] == pairs
    assert [pair[:3] for pair in find_duplicates(songs, new={"cover"})] == pairs[1:]


def test_an_excerpt_need_be_less_alike_than_a_copy(index):
    whole, match = index.signatures["0001"], Match(score=1.5, chance=0.3, likeness=0.7)
    assert kind_of(match, whole, Signature.from_chroma(SONGS["0001"][100:250], RATE)) == "recording"
    assert kind_of(match, whole, whole) is None
