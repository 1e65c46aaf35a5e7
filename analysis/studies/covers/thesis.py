"""The fingerprint systems of Van Balen (2016, section 5.3.2 and table 3), to score ours against."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis.audio.beat_chroma import beat_chroma, checked_chroma
from analysis.audio.beats import beat_means
from analysis.audio.boundaries import find_boundaries
from analysis.audio.letters import assign_letters
from analysis.audio.recording import Recording
from analysis.audio.series import CHROMA, MELODY
from analysis.audio.structure import find_structure
from analysis.features import bigrams
from analysis.features.bigrams import Array
from analysis.features.fingerprint import load_weights

type Keys = Literal["transpose", "find"]
type Part = tuple[str, float, float]  # letter, start_s, end_s

WEIGHTS = (2, 3, 1)  # pitch bihistogram, chroma correlation, harmonisation
WHITE_KEYS = np.array([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1])
SEGMENT_RATE = 4  # about that of The Echo Nest's chroma, on which chapter 6 experiments
SHORTEST_THUMBNAIL_S = 2


@dataclass(frozen=True)
class Pitches:
    """A song's melody matrix and chroma, both frames × 12, and a way to find its lettered sections."""

    melody: Array
    chroma: Array
    frame_rate: float
    find_sections: Callable[[], Sequence[Part]]

    @classmethod
    def of(cls, recording: Recording) -> Self:
        recording.prepare(CHROMA, MELODY)
        line, rate = recording.melody, recording.chroma_rate
        melody = bigrams.melody_matrix(line.pitch - recording.tuning_semitones, line.voiced.astype(float))
        edges_s = (np.arange(len(recording.chroma) + 1) - 0.5) / rate
        pooled = beat_means(melody, recording.melody_rate, edges_s)
        return cls(pooled, recording.chroma, rate, partial(_sections_of_audio, recording))

    @classmethod
    def from_chroma(cls, chroma: ArrayLike, frame_rate: float) -> Self:
        """Chroma has no melody, so the strongest treble note of each frame stands in for it."""
        given = checked_chroma(chroma, frame_rate)
        treble, strongest = given[:, -12:], given[:, -12:].max(axis=1)
        melody = bigrams.melody_matrix(treble.argmax(axis=1).astype(float), np.sign(strongest))
        scaled = treble / np.maximum(strongest, 1e-9)[:, None]
        return cls(melody, scaled, frame_rate, partial(_sections_of_chroma, given, frame_rate))

    @cached_property
    def thumbnails(self) -> list[slice]:
        spans = [
            span for span in thumbnails(self.find_sections()) if span[1] - span[0] >= SHORTEST_THUMBNAIL_S
        ]
        return [slice(*(round(s * self.frame_rate) for s in span)) for span in spans] or [slice(None)]

    @cached_property
    def segments(self) -> Array:
        edges_s = np.arange(int(len(self.chroma) / self.frame_rate * SEGMENT_RATE) + 1) / SEGMENT_RATE
        return beat_means(self.chroma, self.frame_rate, edges_s)

    @cached_property
    def tonic(self) -> int:
        return major_tonic(self.chroma.sum(axis=0))


def major_tonic(profile: ArrayLike) -> int:
    """Of the major key, or the relative major: the diatonic scale that best fits twelve pitch classes."""
    return int(np.argmax([np.roll(WHITE_KEYS, key) @ profile for key in range(12)]))


def thumbnails(sections: Sequence[Part]) -> list[tuple[float, float]]:
    """The first appearances of the two letters that last longest, after joining those that go together."""
    parts = list(sections)
    while pair := _inseparable([letter for letter, _, _ in parts]):
        ends = iter([end_s for letter, _, end_s in parts if letter == pair[1]])
        parts = [(a, start, next(ends) if a == pair[0] else end) for a, start, end in parts if a != pair[1]]
    covered: defaultdict[str, float] = defaultdict(float)
    for letter, start_s, end_s in parts:
        covered[letter] += end_s - start_s
    longest = sorted(covered, key=lambda letter: -covered[letter])[:2]
    return [next((start_s, end_s) for each, start_s, end_s in parts if each == letter) for letter in longest]


def _inseparable(letters: list[str]) -> tuple[str, str] | None:
    pairs = list(pairwise(letters))
    together = (
        (a, b) for a, b in pairs if a != b and 1 < pairs.count((a, b)) == letters.count(a) == letters.count(b)
    )
    return next(together, None)


def weighted_fingerprint(song: Pitches, frames: slice = slice(None), *, stability: bool = False) -> Array:
    """3 × 12 × 12. With `stability`, notes count by how well their place and interval are kept."""
    melody, chroma = song.melody[frames], song.chroma[frames]
    notes, by_interval = melody, np.ones(12)
    if stability:
        curve = load_weights()["stability_by_position"]
        by_position = np.interp(np.linspace(0, len(curve), len(melody)) - 0.5, np.arange(len(curve)), curve)
        notes, by_interval = melody * by_position[:, None], np.sqrt(load_weights()["stability_by_interval"])
    steps = (np.arange(12) - np.arange(12)[:, None]) % 12
    bihistogram = (
        np.sqrt(bigrams.pitch_bihistogram(notes, song.frame_rate).clip(min=0))
        * by_interval[steps]
        * (steps > 0)
    )
    parts = bihistogram, bigrams.chroma_correlation(chroma), bigrams.harmonisation(melody, chroma)
    return np.stack([weight * _standardised(part) for weight, part in zip(WEIGHTS, parts, strict=True)])


def _thumbnail_fingerprints(song: Pitches, *, stability: bool = False) -> list[Array]:
    return [weighted_fingerprint(song, frames, stability=stability) for frames in song.thumbnails]


# Each gives a song's fingerprints, whose last two axes are pitch classes.
SYSTEMS: frozendict[str, Callable[[Pitches], list[Array]]] = frozendict(
    {
        "bihistogram": lambda song: [weighted_fingerprint(song)[0]],
        "correlation": lambda song: [weighted_fingerprint(song)[1]],
        "harmonisation": lambda song: [weighted_fingerprint(song)[2]],
        "global": lambda song: [weighted_fingerprint(song)],
        "thumbnails": _thumbnail_fingerprints,
        "both": lambda song: [weighted_fingerprint(song), *_thumbnail_fingerprints(song)],
        "stability": lambda song: [
            weighted_fingerprint(song),
            *_thumbnail_fingerprints(song, stability=True),
        ],
        "covariance": lambda song: [bigrams.chroma_covariance(song.segments)],
        "delta": lambda song: [bigrams.delta_covariance(song.segments)],
        "landmarks": lambda song: [bigrams.chroma_landmarks(song.segments)],
    }
)
WITH_SECTIONS = frozenset({"thumbnails", "both", "stability"})


def describe(song: Pitches, system: str, keys: Keys) -> Array:
    """Fingerprints × anything × 12 × 12, each of length 1. With keys found, they are moved to one tonic."""
    prints = np.stack(
        [each.reshape(-1, 12, 12) / (np.linalg.norm(each) + 1e-12) for each in SYSTEMS[system](song)]
    )
    return np.roll(prints, -song.tonic if keys == "find" else 0, axis=(2, 3)).astype(np.float32)


def distances(queries: Sequence[Array], songs: Sequence[Array], keys: Keys) -> Array:
    """Queries × songs: the least cosine distance between their fingerprints, in all keys or in the one."""
    stored = np.concatenate([song.reshape(len(song), -1) for song in songs])
    starts = np.cumsum([0, *map(len, songs[:-1])])
    rows = []
    for query in queries:
        moved = np.concatenate(
            [np.roll(query, key, axis=(2, 3)) for key in range(1 if keys == "find" else 12)]
        )
        rows.append(1 - np.maximum.reduceat((stored @ moved.reshape(len(moved), -1).T).max(axis=1), starts))
    return np.array(rows)


def _standardised(part: Array) -> Array:
    return np.asarray((part - part.mean()) / (part.std() + 1e-12))


def _sections_of_audio(recording: Recording) -> list[Part]:
    return [(each.letter, each.start_s, each.end_s) for each in find_structure(recording).sections]


def _sections_of_chroma(chroma: Array, frame_rate: float) -> list[Part]:
    beats = beat_chroma(chroma, frame_rate)
    edges = np.r_[0, find_boundaries(beats)[0], len(beats)]
    times_s = beats.edges_s[edges].tolist()
    return list(zip(assign_letters(beats, edges), times_s[:-1], times_s[1:], strict=True))
