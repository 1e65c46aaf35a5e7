"""Which features stay the same within a class (Rodríguez-Algarra 2014, section 3.3.3).

The thesis scales a feature by its range, so that one stray value, or a feature that is nearly always the
same, makes every class look steady. Here the unit is the whole collection's interquartile range.
"""

import numpy as np
import pandas as pd
from scipy.special import entr

from analysis.models.columns import is_constant
from analysis.models.discrimination import SHUFFLES
from analysis.models.identification import Mask, standardise
from analysis.models.ranking import Codes, Floats

DISPERSIONS = ("sd", "iqr", "entropy")
SIZES = (5, 10, 20, 50)
LEAST_ROWS = 3
RANDOM_SETS = 10
BIN_WIDTH, OUTERMOST_BIN = 0.5, 8


def _quartiles(values: Floats) -> Floats:
    """3 × columns, of the values that are known. `np.nanpercentile` would loop over the columns."""
    ordered, known = np.sort(values, axis=0), np.sum(~np.isnan(values), axis=0)
    places = np.outer([0.25, 0.5, 0.75], np.maximum(known - 1, 0))
    below, above = (np.take_along_axis(ordered, side(places).astype(int), 0) for side in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (places % 1))


def in_collection_units(values: Floats) -> Floats:
    """Distances from the collection's median in its interquartile ranges, or NaN.

    A feature has none if its median is also a quartile: so many rows share that value that it marks no class.
    """
    low, median, high = _quartiles(values)
    is_common = is_constant(median, np.minimum(median - low, high - median))
    return np.asarray((values - median) / np.where(is_common, np.nan, high - low))


def dispersions(scaled: Floats) -> pd.DataFrame:
    """`DISPERSIONS` of each feature over some rows of `in_collection_units`; NaN if too few have a value.

    The entropy is in nats, over bins half a unit wide, with one centred on the rows' median.
    """
    known = np.sum(~np.isnan(scaled), axis=0)
    usable = known >= max(LEAST_ROWS, len(scaled) / 2)
    table = pd.DataFrame(np.nan, range(scaled.shape[1]), list(DISPERSIONS))
    if usable.any():
        values = scaled[:, usable]
        low, median, high = _quartiles(values)
        bins = np.rint((values - median) / BIN_WIDTH).clip(-OUTERMOST_BIN, OUTERMOST_BIN)
        counts = np.array([np.sum(bins == each, axis=0) for each in range(-OUTERMOST_BIN, OUTERMOST_BIN + 1)])
        entropy = entr(counts / known[usable]).sum(axis=0)
        table.loc[usable] = np.c_[np.nanstd(values, axis=0, ddof=1), high - low, entropy]
    return table


def steadiest(table: pd.DataFrame, measure: str) -> Codes:
    """The features that have `dispersions`, from the least by `measure`. The SD settles ties."""
    return table.dropna().round(12).sort_values([measure, "sd"], kind="stable").index.to_numpy()


def steady_beyond_chance(scaled: Floats, own: Mask, rng: np.random.Generator) -> Mask:
    """Whether a feature's SD in a class is under that of every feature in each of 19 random classes.

    Of a thousand features, some are steady in any handful of rows.
    """
    sds = dispersions(scaled[own])["sd"].to_numpy()
    random = [dispersions(scaled[rng.permutation(own)])["sd"].min() for _ in range(SHUFFLES)]
    return np.asarray(sds < np.fmin.reduce(random) - 1e-12)


def against_random_sets(scaled: Floats, members: Codes, rng: np.random.Generator) -> pd.DataFrame:
    """The thesis's test: features that describe a group should tell its members apart worse than any others.

    `members` codes each row's album, or artist. The rows are `measure, n_features, accuracy` and the mean
    `random_accuracy` of ten sets. The thesis tests its SVM on the training rows, which on z-scores it
    simply remembers. Here each row is left out in turn, which a least-squares SVM does in one step.
    """
    table, targets = dispersions(scaled), np.eye(members.max() + 1)[members]
    # Unscaled, steady features would do badly for their small numbers alone, whatever they told.
    scores = standardise(scaled, np.ones(len(scaled), bool))

    def accuracy(columns: Codes) -> float:
        chosen = scores[:, columns]
        lengths = np.vecdot(chosen, chosen)
        kernel = np.exp((2 * chosen @ chosen.T - lengths - lengths[:, None]) / len(columns))
        inverse = np.linalg.inv(kernel + np.eye(len(kernel)))
        left_out = targets - inverse @ targets / inverse.diagonal()[:, None]
        return float(np.mean(left_out.argmax(axis=1) == members))

    orders, rows = {measure: steadiest(table, measure) for measure in DISPERSIONS}, []
    for size in (size for size in SIZES if size < len(orders["sd"])):
        random = np.mean([accuracy(rng.choice(orders["sd"], size, False)) for _ in range(RANDOM_SETS)])
        rows += [(measure, size, accuracy(order[:size]), random) for measure, order in orders.items()]
    return pd.DataFrame(rows, columns=["measure", "n_features", "accuracy", "random_accuracy"])
