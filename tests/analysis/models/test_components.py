import numpy as np
import pandas as pd
import pytest

from analysis import InputError, fit_components
from analysis.models.components import spectrum
from tests.analysis.models.r_answers import FIXTURES, check_components


def two_clusters(rows=200, width=3):
    random = np.random.default_rng(2)
    factors = random.normal(size=(rows, 2))
    values = np.repeat(factors, width, axis=1) + random.normal(0, 0.4, (rows, 2 * width))
    return pd.DataFrame(values).add_prefix("f"), factors


@pytest.mark.parametrize("case", ["cross_loadings", "one_component", "thesis_shape"])
def test_agrees_with_r(case):
    check_components(FIXTURES / "pca" / f"{case}.json")


def test_scores_are_standardised_and_correlate_as_the_loadings_say():
    data, _ = two_clusters()
    components = fit_components(data)
    np.testing.assert_allclose(components.scores.cov(), np.eye(2), atol=1e-10)
    np.testing.assert_allclose(data.corrwith(components.scores["RC1"]), components.loadings["RC1"])


def test_two_equal_clusters_get_a_component_each():
    loadings = fit_components(two_clusters()[0]).loadings.abs()
    assert (loadings.max(axis=1) > 0.9).all() and (loadings.min(axis=1) < 0.15).all()


def test_noise_has_no_components():
    assert fit_components(pd.DataFrame(np.random.default_rng(3).normal(size=(200, 8)))).scores.shape == (
        200,
        0,
    )


def test_constant_empty_and_duplicated_variables_change_nothing():
    data, _ = two_clusters()
    components = fit_components(data.assign(flat=0.1, empty=np.nan, copy=-data["f0"]))
    pd.testing.assert_frame_equal(components.loadings, fit_components(data).loadings)
    assert components.dropped == {
        "flat": "is constant",
        "empty": "has fewer than 3 values",
        "copy": "duplicates f0",
    }


def test_a_missing_value_is_inferred_from_its_row():
    data, _ = two_clusters()
    gappy = data.copy()
    gappy.iloc[:40, :2] = np.nan
    complete, scores = fit_components(data).scores[:40], fit_components(gappy).scores[:40]
    for name in complete:
        assert min((scores[other] - complete[name]).std() for other in scores) < 0.4


def test_more_variables_than_rows():
    data, _ = two_clusters(rows=20, width=25)
    assert fit_components(data).loadings.shape == (50, 2)
    with pytest.raises(InputError, match="1 to 19 components"):
        fit_components(data, 25)


@pytest.mark.parametrize(("rows", "gaps"), [(8, 0), (300, 0), (300, 0.05)])
def test_the_noise_is_that_of_normal_tables_with_the_same_gaps(rows, gaps):
    rng = np.random.default_rng(0)
    missing = rng.random((rows, 12)) < gaps
    tables = [np.where(missing, np.nan, rng.standard_normal(missing.shape)) for _ in range(400)]
    expected = np.percentile([spectrum(table)[0] for table in tables], 95, axis=0)
    found = fit_components(pd.DataFrame(tables[0])).noise_eigenvalues
    np.testing.assert_allclose(found, expected, rtol=0.1 if rows < 12 else 0.03, atol=0.01)
