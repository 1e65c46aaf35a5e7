"""`CoverIndex`: songs to search for versions of another."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.features.progression import RATE
from analysis.files.display import Block, Displayed
from analysis.files.errors import InputError
from analysis.studies.covers.duplicates import kind_of
from analysis.studies.covers.search import Collection, nearest_way
from analysis.studies.covers.signature import Signature
lazy from analysis.studies.covers.plot import Picture, draw_alignment
lazy from analysis.studies.covers.store import read_index

type Query = ArrayLike | Path | str | Signature

FEWEST_ALIGNMENTS, ALIGNMENTS_PER_ROOT = 200, 10
# A clip's fingerprint says less about its song, but aligning a clip costs less too.
WHOLE_SONG_S, MOST_FOR_A_CLIP = 120, 4


class CoverIndex[Name: Hashable](Displayed):
    def __init__(self, signatures: Mapping[Name, Signature], frame_rate: float | None = None) -> None:
        if not signatures:
            raise InputError("the index is empty: there are no songs to search")
        self.signatures, self.frame_rate = dict(signatures), frame_rate
        self._names = pd.Series(list(signatures))
        self._collection = Collection(list(signatures.values()))

    @classmethod
    def from_chroma(cls, songs: Mapping[Name, ArrayLike], frame_rate: float) -> Self:
        """Each song's chroma is frames × 12, or × 24 (bass, treble). All start from one pitch class."""
        signatures = {
            name: Signature.from_chroma(chroma, frame_rate, name=f"song {name}")
            for name, chroma in songs.items()
        }
        return cls(signatures, frame_rate)

    @staticmethod
    def open(folder: Path | str) -> CoverIndex[str]:
        """The index that `hooked covers index` wrote."""
        return CoverIndex({song: entry.signature for song, entry in read_index(Path(folder)).items()})

    def __len__(self) -> int:
        return len(self.signatures)

    def _summary(self) -> list[Block]:
        seconds = [len(song.progression) / RATE for song in self.signatures.values()]
        songs = pd.DataFrame({"song": self._names, "duration_s": seconds})
        return [f"Songs to search for versions: {len(self):,}.", songs]

    def query(self, chroma: Query, frame_rate: float | None = None) -> pd.DataFrame:
        """As `search`, for an audio file, or for chroma at the frame rate of the index or at its own."""
        return self.search(self._signature(chroma, frame_rate))

    def draw(
        self, query: Query, song: Name, frame_rate: float | None = None, *, label: str = "Query"
    ) -> Picture:
        """The query's alignment with one song of the index, in the key that suits best."""
        if song not in self.signatures:
            raise InputError(f"song {song}: it is not in the index")
        signature, stored = self._signature(query, frame_rate), self.signatures[song]
        semitones = CoverIndex({song: stored}).search(signature)["semitones"].item()
        return draw_alignment((label, signature), (str(song), stored), semitones)

    def search(self, query: Signature, *, alignments: int | None = None) -> pd.DataFrame:
        """Every song, nearest first: `song`, `distance`, `semitones` above the query, and `same`.

        A distance up to 1 comes from alignment, and one above from the fingerprint of a song that was not
        shortlisted. `same` is "recording" or "work" where the evidence is strong, and else empty.
        """
        resemblance = self._collection.resemblance(query)
        distances = 2 - resemblance.max(axis=1).clip(max=1).astype(float)
        semitones, same = nearest_way(resemblance.argmax(axis=1)), np.full(len(self), "", object)
        if alignments is None:
            usual = max(FEWEST_ALIGNMENTS, ALIGNMENTS_PER_ROOT * len(self) ** 0.5)
            alignments = round(
                usual * np.clip(WHOLE_SONG_S * RATE / len(query.progression), 1, MOST_FOR_A_CLIP)
            )
        for song, found in self._collection.align_best(query, resemblance, alignments).items():
            distances[song], semitones[song] = found.match.distance, found.semitones
            same[song] = kind_of(found.match, query, self._collection.songs[song]) or ""
        table = pd.DataFrame(
            {"song": self._names, "distance": distances, "semitones": semitones, "same": same}
        )
        return table.sort_values("distance", kind="stable", ignore_index=True)

    def _signature(self, query: Query, frame_rate: float | None) -> Signature:
        if isinstance(query, Signature):
            return query
        if isinstance(query, Path | str):
            return Signature.of(query)
        if (frame_rate := self.frame_rate if frame_rate is None else frame_rate) is None:
            raise InputError("frame_rate: this index was not made from chroma, so give the query's")
        return Signature.from_chroma(query, frame_rate, name="query")
