"""Comparing a fit with what lme4, lmerTest, prcomp, varimax and FSelector gave for the same table."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from pytest import approx

from analysis.models.components import fit_components
from analysis.models.mixed import fit_lmm, select_lmm
from analysis.models.ranking import rank_features

FIXTURES = Path(__file__).parent / "fixtures"


def load(path):
    case = json.loads(path.read_text())
    return case, pd.read_csv(path.with_name(case["data"]))


def check_ranking(path):
    case, data = load(path)
    table = rank_features(data, case["target"])
    assert table["n_bins"].to_dict() == case["n_bins"]
    for measure, scores in case["scores"].items():
        assert table[measure.replace(".", "_")].to_dict() == approx(scores, abs=1e-10, rel=0)


def check_mixed_model(path):
    case, data = load(path)
    arguments = data, case["response"], case["predictors"], case["group"]
    for criterion in ("REML", "ML"):
        model, expected = fit_lmm(*arguments, reml=criterion == "REML"), case[criterion]
        ours, theirs = model.coefficients, pd.DataFrame(expected["coefficients"]).set_index("term")
        assert list(ours.index) == list(theirs.index)
        assert ((ours["estimate"] - theirs["estimate"]).abs() < 1e-4 * theirs["se"]).all()
        np.testing.assert_allclose(ours["se"], theirs["se"], rtol=1e-4)
        np.testing.assert_allclose(ours["df"], theirs["df"], rtol=1e-3)
        np.testing.assert_allclose(ours["p"], theirs["p"], atol=1e-4)
        for name in ("sigma_group", "sigma_residual"):
            assert getattr(model, name) == approx(expected[name], rel=1e-4, abs=1e-6)
        for name in ("minus2loglik", "r2_marginal", "r2_conditional"):
            assert getattr(model, name) == approx(expected[name], abs=1e-4)
    selected = select_lmm(*arguments, case["step"]["alpha"])
    assert selected.predictors == case["step"]["kept"]
    assert selected.eliminated == case["step"]["eliminated"]


def check_components(path):
    case, data = load(path)
    data = data[case["variables"]]
    components = fit_components(data, case["n_components"])
    np.testing.assert_allclose(components.eigenvalues, case["eigenvalues"], atol=1e-10, rtol=0)
    np.testing.assert_allclose(components.loadings, case["loadings"], atol=1e-4, rtol=0)
    assert fit_components(data).loadings.shape[1] == case["parallel_n"]
