"""Telling classes apart with a support vector machine, tested on groups of rows that it never saw.

Whatever is learned, from the filling of missing values to the weights of features, is learned from the
training rows of one split.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.svm import SVC

from analysis.models.columns import is_constant
from analysis.models.ranking import Codes, Floats

type Mask = NDArray[np.bool_]

N_FOLDS = 5
LARGEST_Z = 3
COST = 10
PRIOR_ROWS, LEAST_VARIANCE = 2, 0.1


def deal_folds(classes: Codes, groups: Codes, rng: np.random.Generator) -> Codes:
    """Each row's fold. A group, which lies within one class, stays whole, and a class spreads evenly.

    So a class with two groups or more is in the training rows of every fold.
    """
    folds, totals = np.empty(len(classes), np.intp), np.zeros(N_FOLDS)
    for label in rng.permutation(np.unique(classes)):
        own = np.zeros(N_FOLDS)
        for group in rng.permutation(np.unique(groups[classes == label])):
            fold, rows = np.lexsort((rng.random(N_FOLDS), totals, own))[0], groups == group
            folds[rows] = fold
            own[fold] += rows.sum()
            totals[fold] += rows.sum()
    return folds


def draw_splits(classes: Codes, groups: Codes, *, repeats: int, seed: int) -> Codes:
    """Repeats × rows of folds."""
    rng = np.random.default_rng(seed)
    return np.array([deal_folds(classes, groups, rng) for _ in range(repeats)])


def held_out(folds: Codes) -> Iterator[Mask]:
    return (folds == fold for fold in np.unique(folds))


def standardise(values: Floats, training: Mask) -> Floats:
    """Z-scores by the training rows, cut off at ±3. Missing values, and features that do not vary, are 0."""
    known = ~np.isnan(values[training])
    counts = np.maximum(known.sum(axis=0), 1)
    means = np.sum(values[training], axis=0, where=known) / counts
    sds = np.sqrt(np.sum((values[training] - means) ** 2, axis=0, where=known) / counts)
    scores = (values - means) / np.where(is_constant(means, sds), np.inf, sds)
    return np.asarray(np.where(np.isnan(scores), 0, scores).clip(-LARGEST_Z, LARGEST_Z))


def fit_and_predict(kernel: Floats, classes: Codes, training: Mask, tested: Mask) -> Codes:
    """A hinge-loss SVM's classes for the tested rows, given the kernel between all rows."""
    # On such small problems, scikit-learn's checks take longer than the fit.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        weights: dict[Any, float] = dict(enumerate(training.sum() / np.bincount(classes[training]).clip(1)))
        machine = SVC(kernel="precomputed", C=COST, class_weight=weights)
        machine.fit(kernel[np.ix_(training, training)], classes[training])
        return np.asarray(machine.predict(kernel[np.ix_(tested, training)]))


def linear_kernel(scores: Floats, training: Mask) -> Floats:
    """Products between rows, scaled so that a training row's with itself is 1 on average."""
    kernel = scores @ scores.T
    return np.asarray(kernel / (kernel.diagonal()[training].mean() or 1))


def _weights(scores: Floats, members: Floats) -> Floats:
    """For each feature, 1 over its variance within classes: what a class keeps steady counts for more.

    `members` is rows × classes of 0 and 1. The variance is drawn towards 1, which matters when rows are few.
    """
    counts = members.sum(axis=0)
    residuals = scores - members @ (members.T @ scores / counts[:, None])
    variances = (np.square(residuals).sum(axis=0) + PRIOR_ROWS) / (len(scores) - len(counts) + PRIOR_ROWS)
    return np.asarray(1 / (variances + LEAST_VARIANCE))


def classify(values: Floats, classes: Codes, tested: Mask) -> Codes:
    """The tested rows' classes by a linear least-squares SVM, trained on the other rows.

    Each class is set against the rest, and all weigh the same. On artists, this erred less than the usual
    votes between pairs of classes.
    """
    training, scores = ~tested, standardise(values, ~tested)
    known = np.unique(classes[training])
    members = (classes[training, None] == known).astype(float)
    scores *= _weights(scores[training], members)
    products = scores @ scores[training].T
    kernel = products / (products[training].diagonal().mean() or 1) + 1  # the 1 is for the intercept
    slack = members @ members.mean(axis=0) * len(known) / COST
    duals = np.linalg.solve(kernel[training] + np.diag(slack), 2 * members - 1)
    return np.asarray(known[(kernel[tested] @ duals).argmax(axis=1)])


def cross_validate(values: Floats, classes: Codes, splits: Codes) -> Codes:
    """Repeats × rows: each row's class according to an SVM trained on the other folds."""
    predicted = np.empty_like(splits)
    for repeat, folds in enumerate(splits):
        for tested in held_out(folds):
            predicted[repeat, tested] = classify(values, classes, tested)
    return predicted
