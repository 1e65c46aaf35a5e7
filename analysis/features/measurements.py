"""The first-order measures of a set of sections, which also serve as a reference corpus for other songs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pandas as pd

from analysis.features import second_order
from analysis.features.names import RESOLUTIONS, Feature
from analysis.features.second_order import Array
from analysis.files.damage import DAMAGE
from analysis.files.display import Block, Displayed
from analysis.files.errors import InputError
from analysis.files.output import whole_file

FILE = "corpus.npz"
VERSION = 2  # of the measures' definitions: a corpus measured otherwise is no reference
RANKINGS = frozendict(z=second_order.logit_ranked_density, tau=second_order.kendall_tau)


@dataclass(frozen=True, repr=False)
class Measurements(Displayed):
    """A row for each section. Every array of ``values`` is sections × d, and NaN where it is not defined."""

    songs: NDArray[np.str_]
    sections: NDArray[np.str_]
    values: Mapping[str, Array]

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[str, str, Mapping[str, ArrayLike]]]) -> Self:
        """From (song, section, the measures that it has)."""
        values: dict[str, Array] = {}
        for index, (_, _, measures) in enumerate(rows):
            for name, value in measures.items():
                if name not in values:
                    values[name] = np.full((len(rows), np.size(value)), np.nan)
                values[name][index] = value
        return cls(np.array([row[0] for row in rows], str), np.array([row[1] for row in rows], str), values)

    def _summary(self) -> list[Block]:
        rows = [(name, v.shape[1], np.isfinite(v).all(axis=1).sum()) for name, v in self.values.items()]
        measures = pd.DataFrame(rows, columns=["measure", "dimensions", "sections"])
        return [f"{len(self.sections):,} sections of {len(set(self.songs)):,} songs.", measures]

    def only(self, sections: Iterable[str]) -> Self:
        """The rows of these sections."""
        kept = np.isin(self.sections, np.array(list(sections), str))
        values = {name: rows[kept] for name, rows in self.values.items()}
        return type(self)(self.songs[kept], self.sections[kept], values)

    def save(self, folder: Path) -> None:
        """Write ``corpus.npz`` in the folder: plain arrays, without pickles."""
        names = {"version": np.array(VERSION), "song": self.songs, "section": self.sections}
        with whole_file(folder / FILE) as scratch:
            np.savez_compressed(scratch, allow_pickle=False, **names, **self.values)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE
        try:
            with path.open("rb") as file, np.load(file) as stored:
                arrays = dict(stored)
            version, songs, sections = (arrays.pop(name) for name in ("version", "song", "section"))
        except FileNotFoundError:
            raise InputError(f"{path}: no reference corpus here; analyse a study with its audio") from None
        except DAMAGE:
            raise InputError(f"{path}: damaged, or not a reference corpus") from None
        if version != VERSION:
            raise InputError(f"{path}: measured by another version of Hooked; analyse the study again")
        return cls(songs, sections, arrays)

    def describe(
        self,
        features: Iterable[Feature],
        *,
        reference: Measurements | None = None,
        weights: Mapping[str, float] | None = None,
        exact_ranks: bool = False,
    ) -> pd.DataFrame:
        """``song``, ``section`` and a column for each feature.

        The corpus is ``reference``, or else these sections. ``weights`` says how much each of its songs
        counts, as for a listener who knows some better; a song that is not named counts for nothing.
        ``exact_ranks`` gives Z and τ as the thesis defines them, without ``names.RESOLUTIONS``.
        """
        corpus = self if reference is None else reference
        weight = np.array([1 if weights is None else weights.get(song, 0) for song in corpus.songs], float)
        if not (np.isfinite(weight) & (weight >= 0)).all():
            raise InputError("The weights of the corpus's songs must be finite, and none below 0.")
        songs = list(self._songs_by_size())
        columns = {each.name: self._column(each, corpus, weight, songs, exact_ranks) for each in features}
        return pd.DataFrame({"song": self.songs, "section": self.sections, **columns})

    def _column(
        self,
        feature: Feature,
        corpus: Measurements,
        weight: Array,
        songs: list[NDArray[np.intp]],
        exact: bool,
    ) -> Array:
        column = np.full(len(self.sections), np.nan)
        values = self.values.get(feature.measure)
        if values is None or not len(values):
            return column
        if feature.form == "value":
            return values[:, 0]
        compare: Callable[[Array, Array, Array], Array] = second_order.information
        if feature.form in RANKINGS:
            resolution = 0 if exact else RESOLUTIONS.get(feature.measure, 0)
            compare = partial(RANKINGS[feature.form], resolution=resolution)
        if feature.order == "song":
            for rows in songs:
                column[rows] = compare(values[rows], values[rows], np.ones(rows.shape))
        elif feature.measure in corpus.values and len(weight):
            column[:] = compare(values[None], corpus.values[feature.measure][None], weight[None])[0]
        return column

    def _songs_by_size(self) -> Iterator[NDArray[np.intp]]:
        """Row numbers, songs × sections, for all the songs that have the same number of sections."""
        _, song, counts = np.unique(self.songs, return_inverse=True, return_counts=True)
        by_song = np.argsort(song, kind="stable")
        for size in np.unique(counts):
            yield by_song[counts[song[by_song]] == size].reshape(-1, size)
