import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis import InputError, Settings, analyse, find_hooks, rank_sections, study_hooks
from analysis.files.output import sha256
from analysis.studies.hooks.study import write_findings
from tests.analysis.studies.hooks.simulation import EFFECT, simulated_tables, write_study

TABLES = simulated_tables()
QUICK = Settings(resamples=5)
THREE_ERRORS = 0.12  # standard errors of an effect, in a study of this size


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("analyse")
    sections = TABLES["sections"].assign(title="<i>東京</i>", synthesised=True)
    folder = write_study(root / "study", TABLES | {"sections": sections})
    return analyse(folder, root / "out", settings=QUICK, planted={"bright": EFFECT}), root / "out"


def test_every_model_finds_the_planted_quality_and_no_other(run):
    findings, out = run
    bright = findings.headline.predictors.loadings.loc["bright"].idxmax()
    table = pd.read_csv(out / "coefficients.csv").query("term != '(Intercept)'")
    assert list(table.columns[:5]) == ["model", "term", "estimate", "se", "p"]
    assert list(table["model"]) == ["hierarchical", "within", "thesis"]
    assert set(table["term"]) == {bright}
    assert list(table["estimate"]) == pytest.approx([EFFECT] * 3, abs=THREE_ERRORS)


def test_the_planted_effect_stands_beside_what_was_found(run):
    bright = run[0].planted.features.loc["bright"]
    assert bright["planted"] == EFFECT == pytest.approx(bright["estimate"], abs=THREE_ERRORS)


def test_the_report_names_what_is_not_real_and_keeps_titles_as_text(run):
    report = (run[1] / "report.html").read_text()
    assert "Simulated players" in report and "Synthesised music" in report
    assert "&lt;i&gt;東京" in report and "<i>東京" not in report


def test_choruses_and_choices_are_set_against_the_drift_rates(run):
    findings, _ = run
    assert findings.chorus.effect.low > findings.chorus.adjusted.estimate > 0
    assert findings.chorus.hooks.low > findings.chorus.hooks_by_chance == pytest.approx(0.2, abs=0.01)
    assert findings.intuition.right.low > 0.5


def test_the_record_holds_hashes_settings_and_seed(run):
    record = json.loads((run[1] / "record.json").read_text())
    assert {"file": "trials.csv", "sha256": sha256(run[1].parent / "study/trials.csv")} in record["inputs"]
    assert (record["settings"]["resamples"], record["seed"]) == (5, 0)


def test_tables_in_python_give_the_same_numbers(run):
    again = study_hooks(TABLES["trials"], TABLES["features"], settings=QUICK)
    pd.testing.assert_frame_equal(again.coefficients, run[0].coefficients, rtol=1e-4)
    pd.testing.assert_frame_equal(again.stability, run[0].stability, rtol=1e-4)


def test_the_saved_model_ranks_new_songs_and_explains_itself(run):
    new = simulated_tables(seed=1)
    ranked = rank_sections(new["features"], run[1]).merge(new["sections"][["section", "label"]])
    assert (ranked.query("rank == 1")["label"] != "verse").mean() > 0.4
    np.testing.assert_allclose(ranked.filter(like="from ").sum(axis=1), ranked["score"])
    assert ranked.query("rank == 1")["why"].str.match(r"more \S*(bright|shrill|sharp)").all()


def test_the_letter_case_of_features_changes_no_ranking(run):
    features = TABLES["features"]
    shouted = features.set_index(["song", "section"]).rename(columns=str.upper).reset_index()
    pd.testing.assert_frame_equal(rank_sections(shouted, run[1]), rank_sections(features, run[1]))


def test_a_model_of_other_features_refuses_audio(run, tmp_path):
    with pytest.raises(InputError, match="cannot measure from audio"):
        find_hooks([tmp_path], run[1])
    with pytest.raises(InputError, match=r"has no model\.json"):
        find_hooks([tmp_path], tmp_path)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("trials", lambda table: table.assign(rt_s=table["rt_s"] * 1000), "milliseconds"),
        ("trials", lambda table: table[:40], "exclusions leave none"),
        ("features", lambda table: table[["song", "section"]], "no column of numbers"),
        ("features", lambda table: table.assign(section=table["section"] + "x"), "none of the sections"),
        ("features", lambda table: pd.concat([table, table[:1]]), "line 122: .* listed twice"),
        ("features", lambda table: table.assign(loud=["high", *table["loud"][1:]]), "line 2, column loud"),
        ("features", lambda table: table[:10], "at least 3 songs"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(tmp_path, name, change, cause):
    folder = write_study(tmp_path / "study", TABLES | {name: change(TABLES[name])})
    with pytest.raises(InputError, match=cause):
        analyse(folder, tmp_path / "out", settings=QUICK)
    assert not (tmp_path / "out").exists()


def test_results_never_overwrite_the_study(tmp_path):
    with pytest.raises(InputError, match="overwrite"):
        analyse(tmp_path, tmp_path / ".")


def test_a_flagged_players_predictions_are_left_out():
    honest = TABLES["predictions"]
    wrong = honest["section_a"].where(honest["chosen"] != honest["section_a"], honest["section_b"])
    both = pd.concat([honest, honest.assign(player="script", chosen=wrong)], ignore_index=True)
    players = pd.DataFrame({"player": ["script"], "flag": ["script"]})
    found = study_hooks(
        TABLES["trials"],
        TABLES["features"],
        players=players,
        predictions=both,
        settings=Settings(resamples=0),
    )
    assert found.intuition.right.low > 0.5


def test_a_fit_that_did_not_converge_says_so_wherever_it_is_used(run, tmp_path):
    findings, _ = run
    unfinished = replace(findings.headline.hierarchical, converged=False)
    write_findings(replace(findings, headline=replace(findings.headline, hierarchical=unfinished)), tmp_path)
    for file in ("report.html", "model.json"):
        assert "did not converge" in (tmp_path / file).read_text()
        assert "did not converge" not in (run[1] / file).read_text()
