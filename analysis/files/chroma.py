"""Reading chroma that another program made, for corpora that come without audio."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile, is_zipfile

import numpy as np
from numpy.typing import NDArray

from analysis.files.cells import fold
from analysis.files.damage import DAMAGE
from analysis.files.errors import InputError
from analysis.files.tables import read_numbers

SUFFIXES = (".npz", ".npy", ".csv")
WIDTHS = (12, 24)
LARGEST_BYTES = 250_000_000  # Four hours of NNLS chroma take 60 million as doubles.
SLOWEST_RATE = 0.5
TIME = re.compile(r"t|times?|timestamp|(time)?(s|seconds)")
NOTE = re.compile(r"([a-g])(#|♯|s|sharp|\.)?(b|♭|flat)?")


class Chroma(NamedTuple):
    """Frames × 12, or × 24 (bass, treble). `frame_rate` is None if the file does not tell it."""

    frames: NDArray[np.float64]
    frame_rate: float | None


def read_chroma(path: Path) -> Chroma:
    """A NumPy file, or a CSV file. As in Sonic Annotator's, a name and a time may come before the bins.

    Bins that are named as notes are put in order from A, as Hooked's own are.
    """
    try:
        if _unpacked_bytes(path) > LARGEST_BYTES:
            raise OSError(0, f"over {LARGEST_BYTES // 10**6} MB, which is too large for one song's chroma")
        frames, frame_rate = _read_csv(path) if path.suffix.lower() == ".csv" else _read_arrays(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'the file is damaged'}") from None
    except InputError:
        raise
    except DAMAGE:
        frames, frame_rate = np.empty(0), None
    if frames.ndim == 2 and frames.shape[1] not in WIDTHS:
        frames = frames.T  # as librosa lays it out
    if frames.ndim != 2 or frames.shape[1] not in WIDTHS or len(frames) < 2:
        raise InputError(f"{path}: expected one array of numbers, with 12 or 24 for each frame")
    for frame in np.flatnonzero(~(np.isfinite(frames) & (frames >= 0)).all(axis=1))[:1]:
        raise InputError(f"{path}, frame {frame + 1}: chroma cannot be negative, missing or infinite")
    if frame_rate is not None and not 0 < frame_rate < np.inf:
        raise InputError(f"{path}: the frames' times must rise in even steps from 0")
    if frame_rate is not None and frame_rate < SLOWEST_RATE:
        raise InputError(f"{path}: its frames are {1 / frame_rate:g} s apart; give seconds, not milliseconds")
    return Chroma(frames, frame_rate)


def _unpacked_bytes(path: Path) -> int:
    if not is_zipfile(path):
        return path.stat().st_size
    with ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _read_arrays(path: Path) -> Chroma:
    with path.open("rb") as file:
        stored = np.load(file)
        arrays = {"chroma": stored} if isinstance(stored, np.ndarray) else dict(stored)
    (frames,) = (array for array in arrays.values() if array.ndim == 2)
    return Chroma(frames.astype(float), float(arrays["frame_rate"]) if "frame_rate" in arrays else None)


def _read_csv(path: Path) -> Chroma:
    table = read_numbers(path, min(WIDTHS))
    values, names = table.to_numpy(float), list(table.columns)
    timed = [at for at, name in enumerate(names) if TIME.fullmatch(fold(name))]
    others = [at for at in range(len(names)) if at not in timed]
    if not (bins := _named_bins(names)):
        extra, counted = len(others) % 12, np.arange(len(values))  # row numbers, as pandas and R write them
        timed += [
            at for at in others[:extra] if not any((values[:, at] == counted + n).all() for n in (0, 1))
        ]
        if len(others) - extra not in WIDTHS or len(timed) > 1:
            return Chroma(values[:0, :0], None)
        bins = others[extra:]
    elif not timed and min(bins) > 0 and (np.diff(values[:, min(bins) - 1]) != 1).any():
        timed = [min(bins) - 1]
    return Chroma(values[:, bins], _frame_rate(values[:, timed[0]]) if timed else None)


def _named_bins(names: Sequence[str]) -> list[int]:
    """The columns, in order, that are named alike as `treble C#` or `chroma_3` is. R writes `C.` for C#."""
    by_style = defaultdict[str, list[tuple[tuple[bool, int], int]]](list)
    for at, name in enumerate(map(str.lower, names)):
        rest = re.sub(r"bass|treble|[ _]|\.(?!$)", "", name)
        if note := NOTE.fullmatch(rest.removeprefix("chroma")):
            place = ("a bc d ef g".index(note[1]) + bool(note[2]) - bool(note[3])) % 12
            by_style["note"].append((("treble" in name, place), at))
        elif numbered := re.fullmatch(r"(\D*)(\d\d?)", rest):
            by_style[numbered[1]].append((("treble" in name, int(numbered[2])), at))
    whole = (each for each in by_style.values() if len(each) == len(dict(each)) in WIDTHS)
    return [at for _, at in sorted(next(whole, []))]


def _frame_rate(times_s: NDArray[np.float64]) -> float:
    hop_s = (float(times_s[-1]) - float(times_s[0])) / max(len(times_s) - 1, 1)
    even = 0 < hop_s < np.inf and np.allclose(times_s, hop_s * np.arange(len(times_s)), atol=0.5)
    return 1 / hop_s if even else np.nan
