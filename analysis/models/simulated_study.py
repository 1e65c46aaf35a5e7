"""Whole simulated studies, with the truth that made them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.files.display import Block, Displayed
from analysis.files.errors import InputError
from analysis.models.simulator import (
    TYPICAL,
    Floats,
    Population,
    Seed,
    draw_log_drifts,
    draw_players,
    simulate_responses,
)

type Indices = NDArray[np.intp]

# Players × songs dealt at once, which bounds the memory used.
DEAL_CELLS = 2_000_000
# Ordering all songs for each player costs far more than the trials once players hear few of them.
MOST_SONGS_TO_ORDER = 1000
# Of a predictor's variance.
WITHIN_SHARE = 0.7


@dataclass(frozen=True, repr=False)
class SimulatedStudy(Displayed):
    """`trials` as in a study folder; the true `sections` and `players`; `predictors` by section."""

    trials: pd.DataFrame
    sections: pd.DataFrame
    players: pd.DataFrame
    predictors: pd.DataFrame

    def _summary(self) -> list[Block]:
        return [
            f"{len(self.trials):,} trials by {len(self.players):,} simulated players; the true drift rates",
            self.sections,
        ]


def simulate_study(
    *,
    n_trials: int = 167_704,
    n_players: int = 1_986,
    n_sections: int = 1_715,
    n_songs: int = 321,
    sd_between: float = 0.39,
    sd_within: float = 0.50,
    effects: Sequence[float] = (),
    confounding: float = 0.0,
    n_cohorts: int = 1,
    cohort_overlap: float = 0.05,
    cohort_sd: float = 0.15,
    log_activity_sd: float = 1.0,
    r_max_s: float = 15.0,
    population: Population = TYPICAL,
    seed: Seed = 0,
) -> SimulatedStudy:
    """Simulate a study. The defaults have the size and spread of the first Hooked! data (Van Balen 2016).

    log v = Σ effects[k] · x_k + song + section, the last two normal with `sd_between` and `sd_within`.
    Predictors x1, x2, … are standard normal, with 30% of their variance between songs; that part
    correlates `confounding` with the song's term, though it causes nothing.

    Numbers of trials are log-normal over players, and nobody hears a song twice. Each of `n_cohorts` has
    its own songs, meets others `cohort_overlap` times as readily, and has its own mean familiarity.
    """
    if not n_players <= n_trials <= n_players * n_songs:
        raise InputError(f"design: each player needs from 1 to {n_songs} trials, one for each song heard")
    if n_sections < n_songs:
        raise InputError("design: each song needs at least one section")
    rng = np.random.default_rng(seed)
    song_of = np.sort(np.arange(n_sections) % n_songs)
    song_term = rng.standard_normal(n_songs)
    own = rng.standard_normal((n_songs, len(effects)))
    song_means = confounding * song_term[:, None] + np.sqrt(1 - confounding**2) * own
    x = np.sqrt(1 - WITHIN_SHARE) * song_means[song_of] + np.sqrt(WITHIN_SHARE) * rng.standard_normal(
        (n_sections, len(effects))
    )
    relative = (
        x @ np.asarray(effects) + sd_between * song_term[song_of] + rng.normal(0, sd_within, n_sections)
    )
    log_drifts = draw_log_drifts(relative, population=population, seed=rng)

    players = draw_players(n_players, population=population, seed=rng)
    if n_cohorts > 1:
        players["familiarity"] += rng.normal(0, cohort_sd, n_cohorts)[np.arange(n_players) % n_cohorts]
    counts = _share_out(n_trials, rng.lognormal(0, log_activity_sd, n_players), n_songs)
    player, song = _deal(counts, n_songs, n_cohorts, cohort_overlap, rng)
    sizes = np.bincount(song_of)
    section = (np.cumsum(sizes) - sizes)[song] + rng.integers(sizes[song])
    trials = simulate_responses(
        log_drifts[section], players.iloc[player], r_max_s=r_max_s, population=population, seed=rng
    )

    names = pd.DataFrame({"song": _names("song", n_songs)[song_of], "section": _names("section", n_sections)})
    players.insert(0, "player", _names("player", n_players))
    trials.insert(0, "player", players["player"].array.take(player))
    trials.insert(1, "song", names["song"].array.take(section))
    trials.insert(2, "section", names["section"].array.take(section))
    trials["r_max_s"] = r_max_s
    truth = dict(zip(("log_drift", "log_drift_failed", "log_drift_no"), log_drifts.T, strict=True))
    predictors = {f"x{k + 1}": column for k, column in enumerate(x.T)}
    return SimulatedStudy(trials, names.assign(**truth), players, names.assign(**predictors))


def _names(prefix: str, count: int) -> NDArray[np.str_]:
    return np.array([f"{prefix}-{number:0{len(str(count))}}" for number in range(1, count + 1)])


def _share_out(total: int, weights: Floats, most: int) -> Indices:
    """Counts from 1 to `most` that follow the weights and sum to `total`."""
    low, high = 0.0, most / weights.min()
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if np.clip(middle * weights, 1, most).sum() < total else (low, middle)
    shares = np.clip(high * weights, 1, most)
    counts = shares.astype(np.intp)
    counts[np.argsort(counts - shares)[: total - counts.sum()]] += 1
    return counts


def _deal(
    counts: Indices, n_songs: int, n_cohorts: int, overlap: float, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """Each trial's player and song: songs in order of exponential waiting times, so without replacement."""
    if n_cohorts == 1 and n_songs > MOST_SONGS_TO_ORDER:
        drawn = [rng.choice(n_songs, count, replace=False) for count in counts]
        return np.repeat(np.arange(len(counts)), counts), np.concatenate(drawn)
    players, songs = [], []
    for block in np.array_split(np.arange(len(counts)), len(counts) * n_songs // DEAL_CELLS + 1):
        own = (block % n_cohorts)[:, None] == np.arange(n_songs) % n_cohorts
        readiness = np.where(own, 1.0, overlap)
        order = np.argsort(-readiness / rng.exponential(size=own.shape), axis=1)
        heard = np.arange(n_songs) < np.minimum(counts[block], (readiness > 0).sum(axis=1))[:, None]
        players.append(np.repeat(block, heard.sum(axis=1)))
        songs.append(order[heard])
    return np.concatenate(players), np.concatenate(songs)
