import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hooked.game.models import Player, Trial
from tests.hooked.game.players import Phone, open_experiment
from tests.hooked.queries import verbs

pytestmark = pytest.mark.django_db


@pytest.fixture
def phone(clock):
    open_experiment()
    return Phone(clock=clock)


def test_a_no_scores_nothing_and_opens_the_upcoming_trial(phone):
    upcoming = phone.step["upcoming"]
    reply = phone.recognise("no")
    assert (reply["points"], reply["verified"], reply["continuation"]) == (0, None, None)
    assert reply["next"].items() >= upcoming.items()
    assert reply["song"]["title"] == Trial.objects.get().section.song.title


def test_a_yes_leads_to_a_verification_and_tells_nothing(phone):
    key = phone.step["id"]
    reply = phone.recognise("yes")
    assert list(reply) == ["next"]
    assert (reply["next"]["kind"], reply["next"]["id"]) == ("verification", key)
    assert phone.get("next") == reply["next"]


def test_a_right_answer_wins_what_a_wrong_one_loses(phone):
    won, lost, lost_again = phone.win(rt_s=3), phone.lose(rt_s=3), phone.lose(rt_s=7.5)
    assert (won["verified"], won["points"], won["score"], won["streak"]) == (True, 80, 80, 1)
    assert (lost["verified"], lost["points"], lost["score"], lost["streak"]) == (False, -80, 0, 0)
    assert lost_again["score"] == Player.objects.get().score == -50


def test_a_trial_is_stored_with_its_parameters(phone):
    key = phone.step["id"]
    phone.recognise("yes", 2.5, output_latency_s=0.18, browser="Firefox", input="=cmd()")
    phone.verify()
    trial = Trial.objects.get()
    assert (trial.key, trial.rt_s, trial.vt_s, trial.verified, trial.flag) == (key, 2.5, 1, True, "")
    assert (trial.r_max_s, trial.mute_s, trial.offset_s, trial.version) == (15, 4, 15, 1)
    assert (trial.output_latency_s, trial.browser, trial.input) == (0.18, "firefox", "other")
    assert trial.in_place == (trial.continuation == "in_place")
    assert trial.deal_chance == pytest.approx(1 / 12)


def test_timeouts_are_stored_at_their_limits(phone):
    phone.recognise("timeout", rt_s=14.2)
    phone.recognise("yes")
    reply = phone.send(f"trials/{phone.step['id']}/verification", in_place=None, vt_s=6.01)
    assert (reply["verified"], reply["points"]) == (False, -80)
    assert list(Trial.objects.order_by("pk").values_list("rt_s", "vt_s")) == [(15, None), (3, 6)]


def test_the_same_answer_again_gets_the_same_verdict_and_changes_nothing(phone):
    path = f"trials/{phone.step['id']}"
    assert phone.recognise("yes") == phone.send(f"{path}/recognition", response="yes", rt_s=3)
    first = phone.verify()
    phone.win()
    stored = list(Trial.objects.values()), list(Player.objects.values())
    in_place = first["continuation"] == "in_place"
    again = phone.send(f"{path}/verification", in_place=in_place, vt_s=1)
    phone.send(f"{path}/recognition", response="yes", rt_s=3)
    assert again | {"next": None} == first | {"next": None}
    assert (list(Trial.objects.values()), list(Player.objects.values())) == stored


def test_a_different_answer_is_a_conflict(phone):
    path = f"trials/{phone.step['id']}"
    phone.recognise("yes")
    assert phone.put(f"{path}/recognition", response="no", rt_s=3).status_code == 409
    in_place = phone.verify()["continuation"] == "in_place"
    assert phone.put(f"{path}/recognition", response="yes", rt_s=2).status_code == 409
    assert phone.put(f"{path}/verification", in_place=not in_place, vt_s=1).status_code == 409


def test_a_verification_needs_a_yes(phone):
    path = f"trials/{phone.step['id']}/verification"
    assert phone.put(path, in_place=True, vt_s=1).status_code == 409
    phone.recognise("no")
    assert phone.put(path, in_place=True, vt_s=1).status_code == 409


def test_the_upcoming_trial_must_wait_its_turn(phone):
    path = f"trials/{phone.step['upcoming']['id']}/recognition"
    assert phone.put(path, response="no", rt_s=1).status_code == 409


def test_the_trial_of_another_player_is_not_found(phone):
    for key in (Phone().step["id"], 0, 10**30):
        assert phone.put(f"trials/{key}/recognition", response="no", rt_s=1).status_code == 404
        assert phone.put(f"trials/{key}/verification", in_place=True, vt_s=1).status_code == 404
        assert phone.put(f"trials/{key}/abandon", reason="reload").status_code == 404


def test_a_bad_body_is_refused_in_one_line(phone):
    times = ["-0.001", "15.001", "null", '"3"', "true", "NaN", "1e999", "[]", "9" * 400]
    bodies = [f'{{"response": "yes", "rt_s": {time}}}' for time in times]
    bodies += [
        '{"response": "maybe", "rt_s": 1}',
        '{"response": {}}',
        "[]",
        "",
        "{",
        "[" * 100_000,
        " " * 300_000,
    ]
    for body in bodies:
        response = phone.client.put(f"/api/trials/{phone.step['id']}/recognition", body, "application/json")
        assert response.status_code == 400, body[:50]
        assert "\n" not in response.json()["detail"]
    assert not Trial.objects.exists()


def test_looking_changes_nothing(phone):
    with CaptureQueriesContext(connection) as queries:
        assert phone.get("next") == phone.step
    assert verbs(queries) == ["SELECT"]


def test_an_abandoned_trial_is_a_hearing_but_no_response(phone):
    path = f"trials/{phone.step['id']}"
    first = phone.send(f"{path}/abandon", reason="reload")
    assert phone.send(f"{path}/abandon", reason="reload") == first
    assert phone.put(f"{path}/recognition", response="no", rt_s=1).status_code == 409
    phone.pass_on(4)
    assert [trial.exposure for trial in Trial.objects.answered().order_by("pk")] == [1, 1, 1, 2]


def test_a_song_that_never_sounded_is_no_hearing(phone):
    phone.send(f"trials/{phone.step['id']}/abandon", reason="audio_error")
    skipped = Trial.objects.get().section.song
    phone.pass_on(7)
    assert Trial.objects.answered().get(section__song=skipped).exposure == 1


def test_a_yes_that_is_abandoned_stays_unverified(phone):
    path = f"trials/{phone.step['id']}"
    phone.recognise("yes")
    phone.send(f"{path}/abandon", reason="reload")
    assert phone.put(f"{path}/verification", in_place=True, vt_s=1).status_code == 409
    assert Trial.objects.values_list("response", "verified", "points", "flag").get() == ("yes", None, 0, "")


def test_a_client_that_knows_only_the_contract_plays_on_in_every_mode():
    for mode in ("endless", "levels", "adaptive"):
        open_experiment(2, slug=mode, mode=mode, round_length=2)
        phone = Phone(mode)
        for _ in range(7):
            assert phone.step["kind"] == "trial"
            phone.win()
        exposures = Trial.objects.filter(mode=mode).order_by("pk").values_list("exposure", flat=True)
        assert list(exposures) == [1, 1, 2, 2, 3, 3, 4]


@pytest.mark.django_db(transaction=True)
def test_no_trial_takes_more_than_seven_statements_with_begin_and_commit(phone):
    with CaptureQueriesContext(connection) as no:
        phone.recognise("no")
    assert len(verbs(no)) == 5
    with CaptureQueriesContext(connection) as yes:
        phone.recognise("yes")
        phone.send(f"trials/{phone.step['id']}/verification", in_place=True, vt_s=1)
    assert len(verbs(yes)) == 7
