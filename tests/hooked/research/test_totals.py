import datetime
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.utils import timezone

from hooked.game.models import UNCOUNTED, Trial
from hooked.research import totals as totals_module
from hooked.research.models import Total
from hooked.research.overview import overview
from hooked.research.totals import plays_per_song, trials_per_experiment, trials_per_section, update_totals
from tests.hooked.arranging import count_all
from tests.hooked.research.played import NOON, make_study, play


def totals():
    return {(total.measure, total.key): total.n for total in Total.objects.exclude(n=0)}


def test_the_overview_counts_what_was_played(study, player):
    lately = timezone.now() - datetime.timedelta(seconds=20)
    study.players.create(seen_at=NOON)
    play(player, rt_s=0.7, answered_at=lately)
    play(player, rt_s=0.9, verified=False, exposure=2)
    play(player, response="no", rt_s=15)
    play(player, task="practice")
    play(player, response="", rt_s=None)
    play(study.players.create(simulated=True))
    count_all()
    seen = overview(study.pk, simulated=False)
    assert (seen["players"], seen["players_now"], seen["trials"]) == (2, 1, 4)
    assert seen["trials_a_minute"] == [0] * 29 + [1]
    assert seen["responses"] == {"yes": 2, "no": 1, "timeout": 0}
    assert seen["verifications"] == {"right": 1, "wrong": 1}
    assert (seen["times"]["yes"][:3], seen["times"]["no"][-2:]) == ([0, 2, 0], [0, 1])
    assert seen["reached"] == [2, 1, 1, 1, 1, 1]
    assert seen["sections"]["by_hearings"][:3] == [5, 0, 1]
    assert overview(study.pk, simulated=True)["trials"] == 1


def test_a_condition_that_no_one_has_played_is_shown(study, player):
    for name in ("a", "b"):
        study.factor_levels.create(factor="f", name=name)
    play(player, condition="f=b")
    count_all()
    assert [row["trials"] for row in overview(study.pk, simulated=False)["conditions"]] == [0, 1]


def test_a_late_verification_is_counted_once(player):
    trial = play(player, verified=None)
    count_all()
    Trial.objects.filter(pk=trial.pk).update(verified=False)
    count_all()
    count_all()
    assert totals().items() >= {(("trials", ""), 1), (("response", "yes"), 1), (("verified", "False"), 1)}


def test_a_trial_that_commits_after_a_later_one_is_counted(study, player):
    play(player, id=900)
    count_all()
    play(player, id=899)
    count_all()
    assert trials_per_experiment() == {study.pk: 2}


def test_erasing_a_player_takes_away_just_what_was_counted(study, player):
    play(study.players.create())
    count_all()
    without = totals()
    play(player, answered_at=timezone.now())
    waiting = play(player, verified=None)
    count_all()
    Trial.objects.filter(pk=waiting.pk).update(verified=True)
    play(player, response="no")
    player.delete()
    count_all()
    assert totals() == without


def test_a_backlog_is_counted_in_batches_and_an_idle_worker_only_reads(player, django_assert_num_queries):
    for _ in range(3):
        play(player)
    assert [update_totals(2), update_totals(2)] == [True, False]
    with django_assert_num_queries(2):
        assert not update_totals()
    assert not Trial.objects.filter(UNCOUNTED).exists()


def test_plays_are_peoples_excerpts_on_the_days_asked_for(study, player, django_assert_num_queries):
    first, second, _ = (song := study.songs.first()).sections.all()
    play(player, first)
    play(player, second, answered_at=NOON + datetime.timedelta(days=1))
    play(study.players.create(simulated=True), first)
    player.predictions.create(key=9, section_a=first, section_b=second, chosen=first, answered_at=NOON)
    count_all()
    assert plays_per_song(NOON.date(), NOON.date()) == {song.pk: 3}
    assert plays_per_song(datetime.date.min, datetime.date.max) == {song.pk: 4}
    assert trials_per_section([first.pk]) == {first.pk: 1}
    with django_assert_num_queries(1) as made:
        plays_per_song(NOON.date(), NOON.date())
    assert "game_" not in made[0]["sql"]
    player.delete()
    assert plays_per_song(datetime.date.min, datetime.date.max) == {}


@pytest.mark.django_db(transaction=True)
def test_workers_and_erasures_at_once_leave_the_totals_right():
    study = make_study()
    players = [study.players.create() for _ in range(12)]
    with transaction.atomic():
        for player in players * 4:
            play(player)
    together = threading.Barrier(3)

    def at_once(work):
        together.wait()
        try:
            work()
        finally:
            connection.close()

    def count():
        while update_totals(2):
            pass

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(at_once, [count, count, lambda: [player.delete() for player in players[::2]]]))
    count_all()
    assert totals()["trials", ""] == totals()["verified", "True"] == 24


def test_a_trial_that_is_erased_between_reading_and_writing_is_not_counted(study, player, monkeypatch):
    play(study.players.create())
    play(player)
    counts = totals_module._counts

    def erase_meanwhile(*arguments):
        monkeypatch.undo()
        player.delete()
        return counts(*arguments)

    monkeypatch.setattr(totals_module, "_counts", erase_meanwhile)
    count_all()
    assert trials_per_experiment() == {study.pk: 1}
