"""The two steps of a search: fingerprints choose songs and keys, and alignment compares those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.features.alignment import Match, align
from analysis.features.bigrams import transposed
from analysis.features.progression import Floats, as_floats
from analysis.files.threads import one_thread
from analysis.studies.covers.signature import Searchable


def nearest_way[Keys: (int, NDArray[np.intp])](keys: Keys) -> Keys:
    """Transpositions of 0 to 11 semitones, as -5 to 6."""
    return (keys + 5) % 12 - 5


class Found(NamedTuple):
    """The song lies `semitones` above the query."""

    semitones: int
    match: Match


class Collection:
    def __init__(self, songs: Sequence[Searchable]) -> None:
        self.songs = songs
        self.fingerprints = np.array([song.fingerprint.ravel() for song in songs], np.float32)

    def resemblance(self, query: Searchable) -> Floats:
        """Songs × 12: the cosine of each fingerprint with the query's, moved up by 0 to 11 semitones."""
        own = query.fingerprint.astype(np.float32).ravel()
        keys = np.stack([transposed(own, semitones) for semitones in range(12)], axis=1)
        with one_thread():
            return np.asarray(self.fingerprints @ keys, np.float32)

    def align_best(self, query: Searchable, resemblance: Floats, alignments: int) -> dict[int, Found]:
        """Align the likeliest pairs of a song and a key, and keep each of those songs' best."""
        frames, cells = as_floats(query.progression), resemblance.ravel()
        keys = [transposed(frames, semitones) for semitones in range(12)]
        likeliest = np.argpartition(-cells, min(alignments, len(cells)) - 1)[:alignments]
        found: dict[int, Found] = {}
        with one_thread():
            for cell in np.sort(likeliest[np.isfinite(cells[likeliest])]).tolist():
                song, key = divmod(cell, 12)
                match = align(keys[key], as_floats(self.songs[song].progression))
                if song not in found or match.distance < found[song].match.distance:
                    found[song] = Found(nearest_way(key), match)
        return found
