"""Synthetic pairs of versions to learn from, made of Billboard chroma. They are not covers.

They share nothing with `benchmarks.peers.versions`, on which the result is scored. Most pairs begin as the
two halves of one recording, so that they have no frame in common and differ as one verse does from the next.
Each side is then rearranged with other songs' real playing, where that generator draws random curves.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from analysis.studies.covers.thesis import major_tonic
from benchmarks.peers.billboard import FRAME_RATE, pool

type Floats = NDArray[np.float32]

RATE = FRAME_RATE / 3
HALVED, WITHOUT_BASS = 0.6, 0.25  # shares of the pairs


class Band:
    """Songs as frames × (bass, treble) × 12 at `RATE`, all moved to one key so as to play together."""

    def __init__(self, chromas: Sequence[Floats]) -> None:
        songs = [pool(chroma, 3).reshape(-1, 2, 12) for chroma in chromas]
        self.songs = [
            np.roll(song, -major_tonic(song.sum(axis=(0, 1))), axis=2) / song.mean() for song in songs
        ]

    def pair(self, number: int, rng: np.random.Generator, *, halved: float = HALVED) -> tuple[Floats, Floats]:
        """Two versions of a song in one key, as frames × 24 or × 12."""
        song = self.songs[number]
        if is_halved := rng.random() < halved:
            sides = np.split(song, [int(len(song) * rng.uniform(0.42, 0.55))])
            first, second = sides[:: rng.choice([-1, 1])]
        else:
            first, second = self._reformed(song, number, rng), song
        strength = rng.uniform(0.5, 1.5) if is_halved else rng.uniform(1, 2.2)
        tempo = float(np.exp(np.clip(rng.laplace(0, 0.13), -0.6, 0.6)))
        first = _retimed(self._rearranged(first, number, strength, rng), tempo, rng)
        second = self._rearranged(second, number, strength / 3, rng)
        if rng.random() < WITHOUT_BASS:
            mix = np.array([rng.choice([0, 0.5, 1]), 1], np.float32)
            return mix @ first, mix @ second
        return first.reshape(-1, 24), second.reshape(-1, 24)

    def _other(self, number: int, frames: int, rng: np.random.Generator) -> Floats:
        other = self.songs[(number + rng.integers(1, len(self.songs))) % len(self.songs)]
        return other.take(rng.integers(len(other)) + np.arange(frames), axis=0, mode="wrap")

    def _reformed(self, song: Floats, number: int, rng: np.random.Generator) -> Floats:
        """Passages of the song, with a new intro, solos and fills, and perhaps a last one a step up."""
        parts = [self._other(number, int(RATE * rng.uniform(0, 25)), rng)]
        for _ in range(rng.integers(2, 7)):
            frames = min(int(RATE * rng.uniform(12, 50)), len(song))
            parts.append(song[rng.integers(len(song) - frames + 1) :][:frames])
            parts.append(self._other(number, int(RATE * rng.exponential(7)), rng))
        if rng.random() < 0.15:
            parts[-2] = np.roll(parts[-2], rng.integers(1, 3), axis=2)
        return np.concatenate(parts)

    def _rearranged(self, song: Floats, number: int, strength: float, rng: np.random.Generator) -> Floats:
        """Another song's figuration for some of its own, over its chords and some of a third song's."""
        frames, width = len(song), int(rng.integers(5, 13))
        player, stranger = self._other(number, frames, rng), self._other(number, frames, rng)
        chords = uniform_filter1d(song, width, axis=0)
        own, borrowed, foreign = (strength * rng.uniform(0.2, 1, (3, 2, 1))).astype(np.float32)
        figuration = player - uniform_filter1d(player, width, axis=0)
        entries = np.interp(np.arange(frames) / (6 * RATE), np.arange(frames), rng.random(frames))
        notes = song + own.clip(max=1) * (chords - song) + borrowed * figuration
        notes = np.maximum(notes + 1.5 * foreign * entries[:, None, None].astype(np.float32) * stranger, 0)
        # Drums, speech and distortion are taken for notes of any key.
        clatter = rng.permuted(self._other(number, frames, rng), axis=2)
        notes += np.float32(strength * rng.exponential(1)) * clatter
        # Other instruments: their overtones, the bass's part in the treble, and the notes that ring.
        notes += rng.uniform(0, 0.3) * np.roll(notes, 7, axis=2)
        notes[:, 1] += rng.uniform(0, 0.4) * notes[:, 0]
        notes *= rng.lognormal(0, 0.25 * strength, (2, 12)).astype(np.float32)
        return notes


def _retimed(song: Floats, tempo: float, rng: np.random.Generator) -> Floats:
    """At another tempo, which gives and takes a little from bar to bar."""
    bars = int(len(song) / tempo / (2 * RATE)) + 2
    lengths = 2 * RATE * tempo * rng.lognormal(0, rng.uniform(0, 0.06), bars)
    places = np.interp(
        np.arange(int(len(song) / tempo)) / (2 * RATE), np.arange(bars + 1), np.r_[0, lengths.cumsum()]
    )
    places = places[places < len(song) - 1]
    whole, part = places.astype(int), (places % 1).astype(np.float32)[:, None, None]
    return (1 - part) * song[whole] + part * song[whole + 1]
