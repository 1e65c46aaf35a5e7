"""An experiment that is edited, paused or closed while people play."""

import datetime

import pytest
from django.utils import timezone

from hooked.catalogue.models import Licence
from hooked.experiments.operations import add_songs, set_status
from hooked.game.models import Trial
from tests.hooked.arranging import set_parameters
from tests.hooked.catalogue.songs import make_song
from tests.hooked.game.players import Phone, open_experiment

pytestmark = pytest.mark.django_db


def test_trials_keep_the_version_that_dealt_them():
    experiment = open_experiment()
    phone = Phone()
    set_parameters("study", {"mute_s": "2"})
    phone.pass_on(3)
    assert list(Trial.objects.order_by("pk").values_list("mute_s", "version")) == [(4, 1), (4, 1), (2, 2)]
    assert [version.design["parameters"]["mute_s"] for version in experiment.versions.all()] == [4, 2]


@pytest.mark.parametrize("status", ["paused", "closed"])
def test_a_trial_under_way_is_finished_and_no_more_are_dealt(status):
    experiment = open_experiment()
    phone = Phone()
    set_status(experiment, status)
    assert phone.win()["next"].items() >= {"kind": "end", "reason": status, "completion_url": None}.items()
    set_status(experiment, "open")
    assert phone.look()["round"]["position"] == 2
    phone.pass_on(3)
    assert set(Trial.objects.values_list("exposure", flat=True)) == {1}


def test_a_prediction_that_falls_in_a_pause_is_offered_after_it():
    experiment = open_experiment(prediction_every=1)
    phone = Phone()
    path = f"predictions/{phone.step['id'] + 1}"
    set_status(experiment, "paused")
    phone.pass_on(1)
    assert phone.put(path, chosen=0).status_code == 409
    set_status(experiment, "open")
    assert phone.look() == phone.look()
    assert phone.send(path, chosen=0)["next"]["kind"] == "trial"


def test_a_licence_that_runs_out_overnight_stops_the_dealing(monkeypatch):
    now = timezone.now()
    licence = Licence.objects.create(holder="Label", expires_on=now.date())
    open_experiment([make_song(licence=licence)])
    phone = Phone()
    assert phone.step["kind"] == "trial"
    monkeypatch.setattr(timezone, "now", lambda: now + datetime.timedelta(days=1))
    assert phone.look()["reason"] == "no_songs"
    licence.expires_on = None
    licence.save()
    assert phone.look()["kind"] == "trial"


def test_a_song_that_is_withdrawn_can_still_be_answered_but_is_not_dealt_again():
    experiment = open_experiment(2)
    phone = Phone()
    withdrawn = experiment.songs.get(pk=phone.dealt().song_id)
    experiment.songs.remove(withdrawn)
    titles = [reply["song"]["title"] for reply in phone.pass_on(4)]
    assert [title == withdrawn.title for title in titles] == [True, False, False, False]


def test_a_song_added_late_is_dealt_next_but_not_over_and_over():
    open_experiment(3)
    phone = Phone()
    phone.pass_on(10)
    add_songs("study", [make_song("Late")])
    titles = [reply["song"]["title"] for reply in phone.pass_on(7)]
    assert titles[2] == "Late"
    assert titles[3] != "Late"
    assert titles.count("Late") == 2


def test_a_player_whose_condition_is_removed_plays_on():
    experiment = open_experiment(levels=[{"factor": "f", "name": name} for name in "ab"])
    phone = Phone()
    experiment.factor_levels.all().delete()
    phone.pass_on(3)
    assert Trial.objects.latest("pk").condition == ""
