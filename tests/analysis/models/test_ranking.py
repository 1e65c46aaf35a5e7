import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.models.ranking import MEASURES
from tests.analysis.models.r_answers import FIXTURES, check_ranking


@pytest.mark.parametrize("name", ["many_classes", "one_vs_rest"])
def test_scores_are_fselectors(name):
    check_ranking(FIXTURES / "ranking" / f"{name}.json")


def test_a_perfect_feature_scores_one_whether_number_or_text_and_comes_first():
    data = pd.DataFrame({"flat": 1.0, "number": range(20), "text": [*"x" * 10, *"y" * 10]})
    table = analysis.rank_features(data.assign(artist=[*"a" * 10, *"b" * 10]), "artist")
    assert list(table.index) == ["number", "text", "flat"]
    np.testing.assert_allclose(table[list(MEASURES)], [[1, np.log(2), 1, 1]] * 2 + [[0] * 4])


def test_missing_values_count_for_nothing():
    data = pd.DataFrame({"half": [1, np.nan] * 10 + [2, np.nan] * 10, "none": np.nan})
    data = data.assign(artist=[*"a" * 20, *"b" * 20]).reindex(range(45))
    table = analysis.rank_features(data, "artist")
    np.testing.assert_allclose(table[list(MEASURES)], [[0.5, np.log(2) / 2, 0.5, 0.5], [0] * 4])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [1, 2]}, "column artist: is missing"),
        ({"x": [1, 2], "artist": ["a", "a"]}, "fewer than two classes"),
        ({"artist": ["a", "b"]}, "no column but artist"),
        ({"x": [1, np.inf], "artist": ["a", "b"]}, "row 1, column x: is infinite"),
    ],
)
def test_bad_tables_are_refused(data, message):
    with pytest.raises(analysis.InputError, match=message):
        analysis.rank_features(pd.DataFrame(data), "artist")
