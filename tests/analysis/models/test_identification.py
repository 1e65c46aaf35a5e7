import numpy as np
import pytest

from analysis.models.coherence import (
    against_random_sets,
    dispersions,
    in_collection_units,
    steadiest,
    steady_beyond_chance,
)
from analysis.models.discrimination import against_the_rest, f1_by_size
from analysis.models.identification import cross_validate, draw_splits, standardise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
CLASSES, ALBUMS, ALONE = np.arange(60) // 15, np.arange(60) // 5, np.arange(60)


def noise(columns):
    return np.random.default_rng(0).normal(size=(60, columns))


def test_albums_stay_whole_and_every_class_is_always_learned():
    splits = draw_splits(CLASSES, ALBUMS, repeats=20, seed=1)
    assert (splits == draw_splits(CLASSES, ALBUMS, repeats=20, seed=1)).all()
    assert len(np.unique(splits, axis=0)) == 20
    for folds in splits:
        assert (folds.reshape(12, 5).std(axis=1) == 0).all()
        assert all(len(set(row)) == 3 for row in folds.reshape(4, 15))


def test_scaling_sees_training_rows_only_and_fills_what_is_missing():
    values = np.array([[1, 5, np.nan], [3, 5, np.nan], [np.nan, 5, np.nan], [100, 9, 1]])
    expected = [[-1, 0, 0], [1, 0, 0], [0, 0, 0], [3, 0, 0]]
    assert standardise(values, np.arange(4) < 3).tolist() == expected


def test_a_tested_row_changes_no_other_prediction_of_its_fold():
    values, splits = noise(200), draw_splits(CLASSES, ALONE, repeats=1, seed=0)
    before, classes = cross_validate(values, CLASSES, splits), CLASSES.copy()
    fold = np.flatnonzero(splits[0] == 0)
    values[fold[0]], classes[fold] = 1000, 0
    assert (cross_validate(values, classes, splits)[0, fold[1:]] == before[0, fold[1:]]).all()


def test_noise_is_at_chance_and_a_few_telling_features_are_found_in_it():
    values, splits = noise(1000), draw_splits(CLASSES, ALONE, repeats=2, seed=0)
    assert np.mean(cross_validate(values, CLASSES, splits) == CLASSES) < 0.4
    values[:, :24] += 3 * np.tile(np.eye(4)[CLASSES], 6)
    assert np.mean(cross_validate(values, CLASSES, splits) == CLASSES) > 0.9


def test_selection_finds_the_planted_features_and_gains_nothing_from_noise():
    values, own, rng = noise(600), CLASSES == 0, np.random.default_rng(0)
    splits = draw_splits(CLASSES, ALONE, repeats=1, seed=0)
    assert f1_by_size(values, own, splits)["f1"].max() < 0.5
    assert not against_the_rest(values, own, rng)["beyond_chance"].any()
    values[own, :5] -= 3
    table = against_the_rest(values, own, rng)
    assert set(table["rank"][:5]) == {1, 2, 3, 4, 5} and (table["difference_sd"][:5] < -1).all()
    assert table.index[table["beyond_chance"]].tolist() == [0, 1, 2, 3, 4]
    f1 = f1_by_size(values, own, splits).set_index(["measure", "n_features"])["f1"]
    assert f1["gain_ratio", 5] > 0.9 > f1["none", 600]


def test_a_feature_constant_for_nearly_everyone_describes_no_one():
    values = noise(6)
    values[:, 0], values[:59, 1], values[59, 2], values[:15, 3], values[2:, 4] = 7, 0, 1e9, 0.3, np.nan
    table = dispersions(in_collection_units(values)[:15])
    assert table.loc[3].tolist() == pytest.approx([0, 0, 0]) and table.loc[2, "sd"] > 0.3
    for measure in table:
        order = steadiest(table, measure).tolist()
        assert order[0] == 3 and set(order) == {2, 3, 5}


def test_descriptive_features_tell_albums_apart_worse_than_random_ones():
    values = noise(100) + 2 * np.random.default_rng(1).normal(size=(12, 100))[ALBUMS]
    values[:15, :10] = noise(10)[:15] / 100
    table = against_random_sets(in_collection_units(values)[:15], ALBUMS[:15], np.random.default_rng(0))
    few = table[table["n_features"] <= 10]
    assert len(few) == 6 and (few["accuracy"] < few["random_accuracy"] - 0.1).all()


def test_a_value_that_half_of_everyone_has_describes_no_one():
    assert np.isnan(in_collection_units(np.r_[np.zeros(11), 1:10][:, None])).all()


def test_descriptive_noise_does_no_worse_than_random_noise():
    losses = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(25, 1000)) * rng.lognormal(0, 1, 1000)
        losses.append(
            against_random_sets(values, np.arange(25) // 5, rng).eval("accuracy - random_accuracy").mean()
        )
    assert abs(np.mean(losses)) < 0.03


def test_a_few_rows_are_steady_beyond_chance_only_where_that_was_planted():
    values, own = noise(500), ALONE < 5
    assert steady_beyond_chance(values, own, np.random.default_rng(0)).sum() <= 1
    values[own, :20] /= 100
    steady = steady_beyond_chance(values, own, np.random.default_rng(0))
    assert steady[:20].all() and steady[20:].sum() <= 1
