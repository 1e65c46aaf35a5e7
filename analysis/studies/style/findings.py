"""From tracks and their features to what the study finds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.files.display import Block, Displayed
from analysis.files.progress import stage, track
from analysis.models.coherence import (
    against_random_sets,
    dispersions,
    in_collection_units,
    steadiest,
    steady_beyond_chance,
)
from analysis.models.discrimination import against_the_rest, f1_by_size
from analysis.models.identification import standardise
from analysis.models.ranking import Codes, Floats
from analysis.studies.style.identification import Identification, identify

TOP = 50  # features in each list: about the same share of all as the thesis's 20 of 500
MOST_OTHERS = 300  # tracks that stand for "the rest", so that time grows with the artists and no faster
SELECTION_REPEATS = 2
MOST_GROUPS = 20
LEAST_ARTISTS_FOR_TRIOS = 5


@dataclass(frozen=True, repr=False)
class StyleFindings(Displayed):
    """`tracks` and `features` share their rows, and `dictionary` describes the features.

    `rankings` has a row for each artist and feature, `selection` the F1 scores of each artist against the
    rest, and `coherence` the test of descriptive features. `scores` are the features as z-scores.
    """

    tracks: pd.DataFrame
    features: pd.DataFrame
    dictionary: pd.DataFrame
    scores: Floats
    identification: Identification
    rankings: pd.DataFrame
    selection: pd.DataFrame
    coherence: pd.DataFrame

    @property
    def predictions(self) -> pd.DataFrame:
        found = self.identification
        return self.tracks[["file", "artist"]].assign(
            predicted=found.artists[found.verdicts],
            right_share=np.mean(found.predicted == found.classes, axis=0),
            album=self.tracks["album"],
            held_out=np.where(found.by_album, "album", "track"),
        )

    @property
    def artists(self) -> pd.DataFrame:
        """For each artist: how often they were recognised, and their leading feature of each kind."""
        found, tracks = self.identification, self.tracks
        table = pd.DataFrame(
            {
                "n_tracks": tracks.groupby("artist").size(),
                "n_albums": tracks["album"].mask(tracks["album"] == "").groupby(tracks["artist"]).nunique(),
                "recognised": pd.Series(np.diag(found.confusion), found.artists),
            }
        )
        for kind, order in (
            ("discriminative", "rank"),
            ("descriptive", "sd_rank"),
            ("characteristic", "rank"),
        ):
            rows = self.rankings[self.rankings[kind]].sort_values(order)
            table[kind] = rows.groupby("artist")["feature"].first().map(self.dictionary["label"])
        return table.rename_axis("artist")

    def cautions(self) -> list[str]:
        """What anyone who quotes the accuracy must know."""
        found = self.identification
        if not (alone := self.tracks.loc[~found.by_album, "artist"].nunique()):
            return []
        return [
            f"Fewer than two albums were drawn for {alone} of the {len(found.artists)} artists, who are "
            "therefore split by track. That inflates accuracy: the tracks of an album share instruments, "
            "mixing and mastering, so the classifier can recognise the production instead of the style."
        ]

    def _summary(self) -> list[Block]:
        return [*self.cautions(), self.identification.accuracy, self.artists]

    def tables(self) -> dict[str, pd.DataFrame]:
        found, names = self.identification, self.tracks[["file", "artist", "album"]]
        confusion = found.confusion.rename_axis(index="artist", columns="predicted").stack()
        repeats, rows = np.indices(found.splits.shape).reshape(2, -1)
        return {
            "predictions": self.predictions,
            "splits": names.iloc[rows].assign(
                repeat=repeats + 1,
                fold=found.splits.ravel() + 1,
                predicted=found.artists[found.predicted.ravel()],
            ),
            "artists": self.artists.reset_index(),
            "accuracy": found.accuracy.reset_index(),
            "confusion": confusion.reset_index().set_axis(["artist", "predicted", "share"], axis=1),
            "features": names[["file"]].join(self.features),
            "dictionary": self.dictionary.reset_index(),
            "rankings": self.rankings,
            "selection": self.selection,
            "coherence": self.coherence,
        }


def investigate(
    tracks: pd.DataFrame, features: pd.DataFrame, dictionary: pd.DataFrame, *, repeats: int, seed: int
) -> StyleFindings:
    """`tracks` has two artists or more, each with two tracks or more."""
    values, rng = features.to_numpy(float), np.random.default_rng(seed)
    with stage("Identifying artists"):
        found = identify(tracks, values, dictionary["facet"], repeats=repeats, seed=seed)
    scaled, scores = in_collection_units(values), standardise(values, np.ones(len(values), bool))
    # That an artist's files are mono would else be all that describes them.
    stereo = (dictionary["facet"] == "stereo").to_numpy()
    is_mono = ~values[:, (dictionary["family"] == "Panning").to_numpy()].any(axis=1)
    scaled[np.ix_(is_mono, stereo)] = np.nan
    rankings, selection = [], []
    for label, artist in enumerate(track(found.artists, "Ranking features")):
        own = found.classes == label
        rows = np.r_[np.flatnonzero(own), rng.permutation(np.flatnonzero(~own))[:MOST_OTHERS]]
        steady = dispersions(scaled[own]).assign(steady_beyond_chance=steady_beyond_chance(scaled, own, rng))
        table = _with_kinds(against_the_rest(values[rows], own[rows], rng), steady)
        rankings.append(table.set_index(features.columns).sort_values("rank"))
        selection.append(f1_by_size(values[rows], own[rows], found.splits[:SELECTION_REPEATS, rows]))
        selection[-1].insert(0, "artist", artist)
    with stage("Testing the descriptive features"):
        coherence = _test_coherence(tracks, found, scaled, scores, rng)
    by_artist = pd.concat(rankings, keys=found.artists, names=["artist", "feature"]).reset_index()
    return StyleFindings(
        tracks,
        features,
        dictionary,
        scores,
        found,
        by_artist,
        pd.concat(selection, ignore_index=True),
        coherence,
    )


def _with_kinds(apart: pd.DataFrame, steady: pd.DataFrame) -> pd.DataFrame:
    order = steadiest(steady, "sd")
    table = apart.join(steady).assign(sd_rank=pd.Series(np.arange(1, len(order) + 1), order, "Int64"))
    discriminative = (table["rank"] <= TOP) & (table["information_gain"] > 0)
    descriptive = table.index.isin(order[:TOP])
    return table.assign(
        discriminative=discriminative, descriptive=descriptive, characteristic=discriminative & descriptive
    )


def _test_coherence(
    tracks: pd.DataFrame, found: Identification, scaled: Floats, scores: Floats, rng: np.random.Generator
) -> pd.DataFrame:
    """The thesis's two levels: the albums of each artist, and the artists of each group of three alike."""
    groups: list[tuple[str, str, Codes, pd.Series]] = []
    for artist in rng.permutation(tracks.loc[found.by_album, "artist"].unique().tolist())[:MOST_GROUPS]:
        rows = np.flatnonzero((tracks["artist"] == artist) & (tracks["album"] != ""))
        groups.append(("albums", str(artist), rows, tracks["album"]))
    for trio in rng.permutation(_trios(scores, found.classes))[:MOST_GROUPS]:
        rows = np.flatnonzero(np.isin(found.classes, trio))
        groups.append(("artists", "; ".join(found.artists[trio]), rows, tracks["artist"]))
    columns = ["members", "group", "measure", "n_features", "accuracy", "random_accuracy"]
    results = [
        (members, name, *row)
        for members, name, rows, labels in groups
        for row in against_random_sets(scaled[rows], pd.factorize(labels.iloc[rows])[0], rng).to_numpy()
    ]
    return pd.DataFrame(results, columns=columns)


def _trios(scores: Floats, classes: Codes) -> Codes:
    """Each artist with the two whose mean features point most nearly the same way."""
    centres = pd.DataFrame(scores).groupby(classes).mean().to_numpy()
    if len(centres) < LEAST_ARTISTS_FOR_TRIOS:
        return np.zeros((0, 3), np.intp)
    directions = centres / (np.linalg.norm(centres, axis=1, keepdims=True) + 1e-12)
    return np.unique(np.sort(np.argsort(-directions @ directions.T, axis=1)[:, :3]), axis=0)
