import numpy as np
import pandas as pd
import pytest
from django.db.models import Sum

from analysis.files.errors import InputError
from hooked.demo.planting import true_log_drifts
from hooked.demo.simulation import simulate
from hooked.experiments.operations import add_songs, create
from hooked.game.models import Player, Prediction, Trial
from tests.hooked.arranging import set_parameters
from tests.hooked.catalogue.songs import make_song


@pytest.fixture
def experiment(db):
    return add_songs("study", [make_song(title=f"Song {number}") for number in range(4)])


def table(*fields):
    return pd.DataFrame(Trial.objects.order_by("pk").values(*fields))


@pytest.mark.parametrize(("n_players", "n_trials"), [(7, 101), (5, 2), (1, 1)])
def test_stores_exactly_what_was_asked_and_marks_it(experiment, n_players, n_trials):
    simulate("study", n_players=n_players, n_trials=n_trials)
    assert Trial.objects.count() == n_trials
    assert list(Player.objects.values_list("simulated", flat=True)) == [True] * n_players
    assert Player.objects.aggregate(n=Sum("score")) == Trial.objects.aggregate(n=Sum("points"))


def test_no_song_returns_until_all_are_heard(experiment):
    simulate("study", n_players=3, n_trials=24)
    trials = table("player", "section__song", "exposure")
    assert trials.groupby(["player", "exposure"])["section__song"].nunique().tolist() == [4] * 6


def test_a_verified_answer_matches_the_continuation(experiment):
    simulate("study", n_players=10, n_trials=200)
    yes = table("response", "continuation", "in_place", "verified", "points").query("response == 'yes'")
    assert ((yes["continuation"] == "in_place") == yes["in_place"]).equals(yes["verified"].astype(bool))
    assert (yes["points"] > 0).equals(yes["verified"].astype(bool))


def test_a_seed_fixes_the_answers_but_never_repeats_players(experiment):
    simulate("study", n_players=2, n_trials=8, seed=3)
    first = table("rt_s")["rt_s"].tolist()
    Player.objects.all().delete()
    for _ in range(2):
        simulate("study", n_players=2, n_trials=8, seed=3)
    times = table("rt_s")["rt_s"].tolist()
    assert times[:8] == first != times[8:]


def test_conditions_are_balanced_and_predictions_made(experiment):
    set_parameters("study", {"prediction_every": 4})
    for name in ("10", "15"):
        experiment.factor_levels.create(factor="time", name=name, parameters=f"r_max_s={name}")
    simulate("study", n_players=4, n_trials=32)
    counts = table("condition", "r_max_s").value_counts().to_dict()
    assert counts == {("time=10", 10): 16, ("time=15", 15): 16}
    assert Prediction.objects.count() == 8


def test_a_planted_effect_follows_the_feature(experiment):
    sections = [song.sections.first() for song in experiment.songs.all()]
    for section, gain_db in zip(sections, (0, -10, -20, -30), strict=True):
        section.song.gain_db = gain_db
    rise = true_log_drifts(sections, {"loudness": 1}) - true_log_drifts(sections, {"loudness": -1})
    assert (np.diff(rise[:, 0]) < 0).all()
    assert rise[:, 0].std(ddof=1) == pytest.approx(2)


@pytest.mark.parametrize(
    ("slug", "planted", "cause"),
    [("nope", {}, "none of that name"), ("empty", {}, "no section"), ("study", {"x": 1}, "no such feature")],
)
def test_bad_input(experiment, slug, planted, cause):
    create("empty")
    with pytest.raises(InputError, match=cause):
        simulate(slug, n_players=1, n_trials=1, planted=planted)
