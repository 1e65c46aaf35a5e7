"""Profiles in the report, reliability, and what a folder says about its players."""

import numpy as np
import pandas as pd
import pytest

from analysis.models.profiles import Profiles
from analysis.models.simulated_study import simulate_study
from analysis.studies.hooks import reliability
from analysis.studies.hooks.intuition import relate_predictions
from analysis.studies.hooks.listeners import describe_members
from analysis.studies.responses import Responses, read_responses
from tests.analysis.studies.hooks.simulation import write_study

TRIALS = pd.DataFrame({"player": ["a", "b"], "section": "s", "response": "no", "rt_s": 2.0, "verified": None})


def test_members_are_described_without_their_rare_answers():
    first = np.arange(12) < 6
    memberships = pd.DataFrame({"profile_1": 1.0 * first, "profile_2": 1.0 * ~first})
    players = pd.DataFrame(
        {"player": range(12), "age": np.where(first, 20, 60), "town": ["Delft"] * 11 + ["Ee"]}
    )
    table = describe_members(Profiles(None, memberships, None), players)
    assert table[["question", "answer"]].to_numpy().tolist() == [["age", ""], ["town", "Delft"]]
    np.testing.assert_allclose(table[["profile_1", "profile_2"]], [[20, 60], [1, 5 / 6]])


def test_choices_are_scored_only_where_both_sections_have_drift_rates():
    drift = pd.DataFrame({"song": "x", "section": ["low", "high"], "log_drift": [0.0, 1.0]})
    rows = [("low", "high", "high"), ("high", "low", "high"), ("high", "low", "low"), ("low", "other", "low")]
    predictions = pd.DataFrame(rows, columns=["section_a", "section_b", "chosen"]).assign(player=range(4))
    assert relate_predictions(predictions, drift).right.estimate == pytest.approx(2 / 3)
    assert relate_predictions(predictions[3:], drift) is None


def test_a_sample_of_players_gives_the_whole_studys_reliability(monkeypatch):
    study = simulate_study(n_trials=9000, n_players=500, n_sections=90, n_songs=30, sd_within=0.2, seed=2)
    whole = reliability.reliability(study.trials)
    monkeypatch.setattr(reliability, "MOST_TRIALS", 4000)
    monkeypatch.setattr(reliability, "TRIALS_PER_SECTION", 1)
    sampled = reliability.reliability(study.trials)
    assert sampled.r < whole.r
    assert sampled.reliability == pytest.approx(whole.reliability, abs=0.02)


def test_a_flagged_players_trials_are_flagged(tmp_path):
    players = pd.DataFrame({"player": ["a", "b"], "flag": [None, "script"]})
    flags = read_responses(write_study(tmp_path, {"trials": TRIALS, "players": players})).trials["flag"]
    assert list(flags.notna()) == [False, True]


def test_simulated_players_are_named_from_the_column_or_the_package(tmp_path):
    assert read_responses(write_study(tmp_path, {"trials": TRIALS})).simulation_notice() is None
    write_study(tmp_path, {"trials": TRIALS.assign(simulated=[True, False])})
    assert "50% of these responses" in read_responses(tmp_path).simulation_notice()
    write_study(tmp_path, {"trials": TRIALS})
    (tmp_path / "datapackage.json").write_text('{"hooked": {"simulated": true}}')
    assert read_responses(tmp_path).simulation_notice().startswith("Simulated players")


def test_a_flag_given_from_python_reaches_the_trials():
    players = pd.DataFrame({"player": ["a", "b"], "flag": ["", "script"]})
    responses = Responses.of(pd.DataFrame({"player": ["a", "b", "b"]}), players)
    assert responses.trials["flag"].notna().tolist() == [False, True, True]
