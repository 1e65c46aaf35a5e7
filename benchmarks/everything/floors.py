"""The least that a command of each kind must do, each run as a process of its own."""

import csv
import os
import shutil
import sqlite3
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import av
lazy import mido
lazy import numpy as np
lazy import pandas as pd
lazy from scipy import fft

lazy from analysis.files.output import sha256
lazy from hooked.home import start

WINDOW = 2048


def decode(place: Path) -> None:
    """Decode the audio, and take one short-time Fourier transform of it."""
    for path in place.iterdir() if place.is_dir() else [place]:
        resampler = av.AudioResampler("flt", "mono", 22050, frame_size=1 << 18)
        with av.open(path) as container:
            for frame in container.decode(audio=0):
                for block in resampler.resample(frame):
                    frames = np.lib.stride_tricks.sliding_window_view(block.to_ndarray()[0], WINDOW)
                    np.abs(fft.rfft(frames[:: WINDOW // 4] * np.hanning(WINDOW).astype(np.float32)))


def read(*paths: Path) -> None:
    """Read the tables with pandas."""
    for path in paths:
        pd.read_csv(path)


def notes(folder: Path) -> None:
    """Parse the MIDI files, and import pandas to write a table."""
    pd.Series([len(mido.MidiFile(path).tracks) for path in folder.iterdir()])


def django() -> None:
    """Start Django on the home's database."""
    start()


def dump(database: Path) -> None:
    """Start Django, and write the stored trials with sqlite3 and csv."""
    start()
    with Path(os.devnull).open("w") as nowhere:
        csv.writer(nowhere).writerows(sqlite3.connect(database).execute("SELECT * FROM game_trial"))


def copy(home: Path) -> None:
    """Start Django, and copy and hash the home's files."""
    start()
    with TemporaryDirectory() as scratch:
        for file in filter(Path.is_file, shutil.copytree(home, Path(scratch, "copy")).rglob("*")):
            sha256(file)


def imports() -> None:
    """Import what any fit needs."""
    pd.Series(fft.rfft(np.zeros(2)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
