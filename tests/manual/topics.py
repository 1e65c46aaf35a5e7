"""Runs the Python examples of the manual's pages, in the folder that the tour has filled."""

import os
import re
import sys
from pathlib import Path

import pandas as pd

import analysis
from analysis.audio.recording import Recording
from analysis.files.sections import read_sections

Path("topics").mkdir()
sections = read_sections("study/sections.csv")
sections.to_csv("topics/sections.csv", index=False)
Path("topics/new-songs").mkdir()
LINKS = dict.fromkeys(["song.mp3", "song.flac", "new-songs/song.flac"], "songs/Greensleeves.flac")
for link, target in (LINKS | {"music": "songs", "study": "tour"}).items():
    Path("topics", link).symlink_to(Path(target).absolute())

song, features = Recording("songs/Greensleeves.flac"), pd.read_csv("hooks/features.csv")
GIVEN = dict.fromkeys(["chroma", "chroma_a", "chroma_b"], song.bass_treble_chroma) | {
    "analysis": analysis,
    "frame_rate": song.bass_treble_rate,
    "trials": pd.read_csv("tour/trials.csv"),
    "features": features,
    "predictors": features[["song", "section", "loudness"]],
    "drift": pd.read_csv("tour-drift.csv"),
    "sections": sections,
    "new_sections": sections.head(3),
    "folder": Path("corpus"),
    "table": features.select_dtypes("number").iloc[:, :5].assign(artist=features.index % 2),
}

os.chdir("topics")
for page in sorted(Path(sys.argv[1]).glob("*.md")):
    if page.stem != "tour":
        print(page.name, file=sys.stderr)
        exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)), dict(GIVEN))
