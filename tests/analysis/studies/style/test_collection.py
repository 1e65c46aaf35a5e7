import re
from pathlib import Path

import pandas as pd
import pytest

from analysis.files.errors import InputError
from analysis.studies.style.collection import read_aliases, read_collection, work_title
from analysis.studies.style.dataset import draw
from analysis.studies.style.settings import StyleSettings
from tests.analysis.audio.signals import sine, write_audio


def read(folder, rows, aliases=""):
    for number in range(len(rows)):
        write_audio(folder / f"{number}.wav", sine(440, 0.05))
    table = pd.DataFrame(rows, columns=["artist", "album", "title"])
    table.assign(file=[f"{number}.wav" for number in table.index]).to_csv(folder / "tracks.csv", index=False)
    (folder / "aliases.csv").write_text(f"alias,artist\nx,y\n{aliases}")
    return read_collection(folder / "tracks.csv", folder / "aliases.csv")[0]


def test_names_alone_leave_out_collaborations_mixes_and_nobody(tmp_path):
    cases = {
        ("Four Tet", "Rounds", "Hands"): "",
        ("Simon & Garfunkel", "", "A Feat of Strength"): "",
        ("Little Feat", "", "Six Ft Under"): "",
        ("Four Tet & Band", "", "Vouched for"): "",
        ("Burial & Four Tet", "", "Moth"): "collaboration",
        ("Bonobo feat. Andreya Triana", "", "Eyesdown"): "collaboration",
        ("Bonobo", "", "Heaven (ft. Erykah Badu)"): "collaboration",
        ("Four Tet", "DJ-Kicks", "Pockets"): "DJ mix",
        ("Various Artists", "", "One"): "no artist",
        ("", "", "Two"): "no artist",
    }
    assert read(tmp_path, list(cases), "four tet & band,Four Tet")["left_out"].tolist() == list(
        cases.values()
    )


def test_aliases_spellings_and_editions_are_merged(tmp_path):
    rows = [
        ("Björk", "Post"),
        ("Björk", "Post"),
        ("BJO\u0308RK ", "post (Disc 2)"),
        ("AFX", "Unknown Album"),
        ("Tuss", "NA"),
        *[("Tuss", "CD 1")] * 2,
        ("Tuss", ""),
    ]
    tracks = read(tmp_path, [(*row, "t") for row in rows], "tuss,AFX\nAFX,Aphex Twin")
    assert tracks["artist"].tolist() == ["Björk"] * 3 + ["Aphex Twin"] * 5
    assert tracks["album"].tolist() == ["Post"] * 3 + [""] * 5


def test_every_usual_name_of_an_edition_is_the_album(tmp_path):
    notes = " - Deluxe Edition", ": Deluxe Edition", " - 2009 Remaster", " Disc One", ", Disc 1 of 2"
    albums = ["Post", "Post", *(f"Post{note}" for note in (*notes, " CD2: Rarities", " (Reissue)"))]
    others = ["Post - Two", "Discovery", "Deluxe", "Disco 2000", "Disc 1 - Foo"]
    others += ["Saga: VII Remastered", "Saga: VIII Remastered"]
    tracks = read(tmp_path, [("Björk", album, "t") for album in albums + others])
    assert tracks["album"].tolist() == ["Post"] * len(albums) + others


def test_an_alias_hides_no_collaboration(tmp_path):
    tracks = read(tmp_path, [("AFX", "", "a"), ("AFX & Luke Vibert", "", "b")], "AFX,Aphex Twin")
    assert tracks["left_out"].tolist() == ["", "collaboration"]


@pytest.mark.parametrize(
    ("rows", "message"), [("a,b\nb,a", "in a circle"), ("a,b\nA,c", "line 3: A is already")]
)
def test_contradictory_aliases_are_refused(tmp_path, rows, message):
    (tmp_path / "aliases.csv").write_text(f"alias,artist\n{rows}")
    with pytest.raises(InputError, match=message):
        read_aliases(tmp_path / "aliases.csv")


def test_tags_fill_the_columns_that_a_table_lacks(tmp_path):
    write_audio(
        tmp_path / "a.flac", sine(440, 0.2), tags={"artist": "Tag", "album": "First", "title": "Song"}
    )
    (tmp_path / "t.csv").write_text(
        "File;Artist;Year\na.flac;Table;1999-05-01\n./a.flac;Table;\ngone.mp3;Table;NA\n"
    )
    tracks, failures = read_collection(tmp_path / "t.csv")
    assert tracks.loc[0, ["artist", "album", "title", "year"]].tolist() == ["Table", "First", "Song", 1999]
    assert tracks["left_out"].tolist() == ["", "duplicate", "cannot be read"]
    assert re.search(r"gone\.mp3: no such audio file", str(*failures))


def test_a_note_on_the_version_is_no_part_of_a_title():
    titles = [
        "Hands (Live at KEXP)",
        "Hands - 2009 Remaster",
        "HANDS [Joy Remix]",
        "Hands (Part 2)",
        "Live Hands",
    ]
    assert list(map(work_title, titles)) == ["hands"] * 3 + ["hands (part 2)", "live hands"]
    assert work_title("Oxygene - Part 1 - 2015 Remaster") == "oxygene - part 1"
    assert work_title("Song (Jay - Z Remix)") == "song"


def test_the_draw_is_five_albums_of_five_or_as_near_as_there_are():
    sizes = {"rich": [9] * 7 + [2], "three": [12] * 3, "singles": [1] * 30, "poor": [4], "lone": [1]}
    rows = [
        (artist, f"album {n}")
        for artist, each in sizes.items()
        for n, size in enumerate(each)
        for _ in range(size)
    ]
    tracks = pd.DataFrame(rows, columns=["artist", "album"]).assign(
        file=list(map(str, range(len(rows)))), left_out=""
    )
    tracks["path"] = tracks["file"].map(Path)
    drawn = draw(tracks, StyleSettings())
    counts = tracks.loc[drawn].groupby(["artist", "album"]).size().groupby("artist").agg(sorted)
    assert counts.to_dict() == {"rich": [5] * 5, "three": [8, 8, 9], "singles": [1] * 25, "poor": [4]}
    assert drawn.equals(draw(tracks[::-1], StyleSettings()))
    assert not drawn.equals(draw(tracks, StyleSettings(seed=1)))
    tracks.loc[drawn[0], "left_out"] = "too short"
    assert drawn.difference(draw(tracks, StyleSettings())).tolist() == [drawn[0]]
