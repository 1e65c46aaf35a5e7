import pytest
from django.test import Client

from hooked.experiments.models import Consent
from hooked.game.models import Player, Trial
from tests.hooked.arranging import set_parameters
from tests.hooked.game.players import Phone, ask_to_join, open_experiment

pytestmark = pytest.mark.django_db


def test_a_new_player_gets_a_trial_and_one_ahead():
    open_experiment()
    step = Phone().step
    assert (step["kind"], step["r_max_s"], step["mute_s"]) == ("trial", 15, 4)
    assert step["upcoming"]["kind"] == "trial"
    assert step["upcoming"]["id"] != step["id"]
    assert not Trial.objects.exists()


@pytest.mark.parametrize(
    "body", [{}, {"consent": False}, {"consent": "no"}, {"consent": None}, {"consent": 1}]
)
def test_no_consent_no_game(body):
    open_experiment(1)
    assert ask_to_join(**body).status_code == 400
    assert not Player.objects.exists()


@pytest.mark.parametrize("status", ["draft", "paused", "closed"])
def test_only_an_open_experiment_can_be_joined(status):
    open_experiment(1, status=status)
    assert ask_to_join(consent=True).status_code == 409


def test_an_unknown_experiment_is_not_found():
    assert ask_to_join("nothing", consent=True).status_code == 404


def test_the_token_is_not_stored():
    open_experiment(1)
    phone = Phone()
    assert phone.token not in str(Player.objects.values().get())


@pytest.mark.parametrize(
    "header", ["", "Bearer", "Bearer wrong", "Bearer preview.wrong", "Basic abc", "Bearer é"]
)
def test_playing_needs_a_token(header):
    client = Client(headers={"Authorization": header})
    assert client.get("/api/next").status_code == 401
    assert client.put("/api/trials/1/recognition", {}, "application/json").status_code == 401


def test_a_participant_who_returns_gets_a_new_token_and_no_song_again():
    open_experiment(3)
    first = Phone(participant_id="P1")
    first.pass_on(2)
    second = Phone(participant_id="P1")
    second.pass_on(2)
    assert first.token != second.token
    assert second.step["player"]["trials"] == 2
    assert list(Trial.objects.order_by("pk").values_list("exposure", flat=True)) == [1, 1, 1, 2]


def test_a_join_that_is_sent_again_with_its_key_makes_no_second_player():
    open_experiment(levels=[{"factor": "mute", "name": name} for name in ("short", "long")])
    first, again = Phone(key="a" * 32), Phone(key="a" * 32)
    assert (again.token, again.step) == (first.token, first.step)
    Phone(key="b" * 32)
    assert sorted(Player.objects.values_list("condition", flat=True)) == ["mute=long", "mute=short"]
    assert Phone(key="a" * 32, participant_id="P2").token != first.token
    assert ask_to_join(consent=True, key="short").status_code == 400


@pytest.mark.parametrize("mode", ["endless", "levels", "adaptive"])
def test_the_page_names_the_first_trials_clips_whoever_plays_meanwhile(mode):
    open_experiment(8, mode=mode, round_length=2)
    opening = Client().get("/play/study/").context["page"]["opening"]
    assert not Player.objects.exists()
    Phone().pass_on(5)
    phone = Phone(seed=opening["seed"])
    assert (phone.step["excerpt_url"], phone.step["continuation_url"]) == opening["clips"]
    assert phone.step["upcoming"]["id"] == phone.step["id"] + 1
    phone.pass_on(8)
    assert Trial.objects.filter(exposure=1).count() == 13


def test_the_wording_agreed_to_is_stored():
    open_experiment(1, consent="First wording.")
    Phone()
    set_parameters("study", {"consent": "Second wording."})
    Phone(), Phone(consent_version=1)
    assert list(Player.objects.order_by("pk").values_list("consent_version", flat=True)) == [1, 2, 1]
    assert [consent.texts["en"] for consent in Consent.objects.all()] == ["First wording.", "Second wording."]
    assert ask_to_join(consent=True, consent_version=3).status_code == 400
