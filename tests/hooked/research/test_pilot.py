"""The pilot preset, played over the API by scripted players, exported and analysed."""

import pytest

from analysis.studies.pilot.study import analyse_pilot
from hooked.experiments.operations import add_songs
from hooked.experiments.presets import create_from_preset
from hooked.research.export import export_study
from tests.hooked.arranging import set_parameters
from tests.hooked.catalogue.songs import make_song
from tests.hooked.game.conftest import clock  # noqa: F401
from tests.hooked.game.players import Phone

# Players know two songs of four. A long mute fails one of those and both bluffs; a short one, one bluff.
MOVES = {
    ("honest", 2): ["win", "win", "no", "no"],
    ("honest", 4): ["win", "lose", "no", "no"],
    ("competitive", 2): ["win", "win", "win", "lose"],
    ("competitive", 4): ["win", "lose", "lose", "lose"],
}


def play(phone):
    phone.lose()  # The practice trial.
    for _ in range(2):
        instruction = "honest" if "honestly" in phone.step["instructions"] else "competitive"
        mute_s = phone.step["mute_s"]
        for move in MOVES[instruction, mute_s]:
            phone.recognise("no") if move == "no" else getattr(phone, move)()
        phone.send(f"questionnaires/{phone.step['id']}", answers={"enjoyment": int(8 - mute_s)})


@pytest.mark.django_db
def test_the_presets_export_gives_the_rates_that_were_played(tmp_path, clock):  # noqa: F811
    create_from_preset("pilot", "study")
    add_songs("study", [make_song() for _ in range(5)])
    short = {"block_length": 4, "trials_per_player": 8}
    set_parameters("study", short | {"status": "open", "contact": "lab@example.org"})
    for _ in range(16):
        play(Phone(clock=clock))
    export_study("study", tmp_path / "study", features=False)
    pilot = analyse_pilot(tmp_path / "study", tmp_path / "out")

    assert (pilot.n_trials, pilot.removed) == (128, {"not an ordinary trial": 16})
    assert set(pilot.factors["factor"]) == {"r_max", "mute", "offset", "instruction"}
    honesty = pilot.honesty.pivot(index="settings", columns="measure", values="estimate")
    long = honesty.index.str.contains("mute 4")
    assert honesty[long][["type_1", "type_2"]].to_numpy().tolist() == [[0.5, 0]] * 4
    assert honesty[~long][["type_1", "type_2"]].to_numpy().tolist() == [[0, 0.5]] * 4
    assert (honesty[long]["honest_gain"] > 0).all() and (honesty[~long]["honest_gain"] == 0).all()
    enjoyment = pilot.factors.query("measure == 'enjoyment'").set_index("factor")["estimate"]
    assert enjoyment.to_dict() == {"r_max": 0, "mute": -2, "offset": 0, "instruction": 0}
