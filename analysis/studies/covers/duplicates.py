"""Which songs of a collection seem to be the same recording, or the same work.

`python -m benchmarks.covers` counts the false alarms and the misses of these thresholds.
"""

from collections.abc import Container, Hashable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from analysis.features.alignment import Match
from analysis.features.progression import RATE
from analysis.files.progress import track
from analysis.studies.covers.search import Collection
from analysis.studies.covers.signature import Searchable

type Kind = Literal["recording", "work"]

ALIGNMENTS = 8  # for each song
RECORDING_LIKENESS, RECORDING_LEAD = 0.8, 0.5
# A progression is relative to its own mean, so an excerpt's is less like its song's than a copy's is.
EXCERPT_LIKENESS, EXCERPT_SHARE = 0.65, 0.5
WORK_LEAD = 2.5
# Many songs share half a minute of chords.
SHORTEST_RECORDING_S, SHORTEST_WORK_S = 10, 45


class Duplicate[Name](NamedTuple):
    first: Name
    second: Name
    kind: Kind
    distance: float


def kind_of(match: Match, first: Searchable, second: Searchable) -> Kind | None:
    """What two aligned songs seem to share, if anything.

    The score must lead chance even for the same recording, or any two drones would be one.
    """
    shorter_s, longer_s = sorted(len(song.progression) / RATE for song in (first, second))
    lead = match.score - match.chance
    least = EXCERPT_LIKENESS if shorter_s <= EXCERPT_SHARE * longer_s else RECORDING_LIKENESS
    if match.likeness >= least and lead >= RECORDING_LEAD and shorter_s >= SHORTEST_RECORDING_S:
        return "recording"
    return "work" if lead >= WORK_LEAD and shorter_s >= SHORTEST_WORK_S else None


def find_duplicates[Name: Hashable](
    songs: Mapping[Name, Searchable], *, new: Container[Name] | None = None
) -> list[Duplicate[Name]]:
    """The pairs, nearest first and each in the order of `songs`. With `new`, only those with one of these."""
    if len(songs) < 2:
        return []
    names, collection = list(songs), Collection(list(songs.values()))
    pairs = {}
    for number in track([n for n, name in enumerate(names) if new is None or name in new], "Comparing songs"):
        song = collection.songs[number]
        resemblance = collection.resemblance(song)
        resemblance[number] = -np.inf
        for other, (_, match) in collection.align_best(song, resemblance, ALIGNMENTS).items():
            if kind := kind_of(match, song, collection.songs[other]):
                first, second = sorted((number, other))
                pairs[first, second] = Duplicate(names[first], names[second], kind, match.distance)
    return sorted(pairs.values(), key=lambda pair: pair.distance)
