from collections import Counter

import pytest

from hooked.experiments.operations import add_songs
from hooked.experiments.presets import create_from_preset
from hooked.game import tables
from hooked.game.learning import learn
from hooked.game.models import Answer, Knowledge, Trial
from tests.hooked.arranging import set_parameters
from tests.hooked.catalogue.songs import make_song
from tests.hooked.game.players import Phone, ask_to_join, open_experiment

pytestmark = pytest.mark.django_db


def titles(replies):
    return [reply["song"]["title"] for reply in replies]


@pytest.fixture
def quick_learning(monkeypatch):
    monkeypatch.setattr(tables, "KNOWLEDGE_LIFETIME_S", 0)


def test_a_decade_is_played_out_before_other_songs():
    open_experiment(
        [make_song(str(year), year=year, playlist="All") for year in (1980, 1985, 1989, 1990, 2001)]
    )
    phone = Phone(playlist="decade:1980")
    assert phone.get("experiments/study")["playlists"] == [
        {"key": "decade:1980", "name": "The 1980s", "songs": 3}
    ]
    played = titles(phone.pass_on(5))
    assert (sorted(played[:3]), sorted(played[3:])) == (["1980", "1985", "1989"], ["1990", "2001"])
    assert ask_to_join(consent=True, playlist="decade:1880").status_code == 400


def test_choosing_a_playlist_deals_anew_and_spends_no_song():
    open_experiment([make_song(name, playlist=name) for name in "AAABBB"])
    phone = Phone(playlist="playlist:A")
    dropped = phone.step["id"]
    assert phone.send("choice", playlist="playlist:B") == phone.send("choice", playlist="playlist:B")
    assert phone.put(f"trials/{dropped}/recognition", response="no", rt_s=1).status_code == 409
    assert titles(phone.pass_on(6)) == list("BBBAAA")
    assert set(Trial.objects.values_list("exposure", flat=True)) == {1}


def test_levels_go_from_popular_to_obscure_with_a_summary_and_a_map():
    open_experiment([make_song(str(n // 2), popularity=-n) for n in range(6)], mode="levels", round_length=2)
    phone = Phone()
    assert phone.put("choice", level=2).status_code == 400
    replies = [phone.win(rt_s=3), phone.win(rt_s=1.5), phone.lose()]
    assert titles(replies) == ["0", "0", "1"]
    summary = {"round": 1, "level": 1, "trials": 2, "recognised": 2, "verified": 2, "points": 170}
    summary |= {"fastest_s": 1.5, "best_streak": 2, "stars": 3}
    assert [reply["summary"] for reply in replies] == [None, summary, None]
    levels = [tuple(level.values()) for level in phone.get("me")["levels"]]
    assert levels == [(1, 2, 3, True, False), (2, 2, None, True, True), (3, 2, None, False, False)]
    phone.send("choice", level=1)
    assert phone.step["round"] == {"number": 2, "position": 1, "length": 2, "level": 1}


def play_knowing(phone, known, trials):
    for _ in range(trials):
        phone.win() if phone.dealt().song_id in known else phone.pass_on(1)


def test_levels_are_learned_where_no_popularity_is_given(clock, quick_learning):
    songs = [make_song() for _ in range(4)]
    experiment = open_experiment(songs, mode="levels", round_length=2)
    play_knowing(Phone(clock=clock), {songs[2].pk, songs[3].pk}, trials=4)
    learn(experiment), learn(experiment)
    assert sum(Knowledge.objects.get().section_answers.values()) == 4
    assert sorted(titles(Phone().pass_on(2))) == [songs[2].title, songs[3].title]


def test_adaptive_dealing_learns_from_stored_answers(clock, quick_learning):
    songs = [make_song(sections=1) for _ in range(6)]
    experiment = open_experiment(songs, mode="adaptive")
    for _ in range(4):
        play_knowing(Phone(clock=clock), {songs[4].pk}, trials=6)
    learn(experiment)
    firsts = [Phone().dealt() for _ in range(10)]
    likely = [step for step in firsts if step.song_id == songs[4].pk]
    assert len(likely) >= 7
    assert likely[0].deal_chance == pytest.approx(0.95 + 0.05 / 6, abs=0.01)


def test_an_offset_is_drawn_from_its_range():
    open_experiment(2, offset_s=-12, offset_max_s=12)
    Phone().pass_on(20)
    offsets = set(Trial.objects.values_list("offset_s", flat=True))
    assert -12 <= min(offsets) < 0 < max(offsets) <= 12
    assert len(offsets) > 4


def test_the_pilot_is_balanced_between_and_within_players():
    create_from_preset("pilot", "study")
    add_songs("study", [make_song() for _ in range(3)])
    short = {"block_length": 1, "trials_per_player": 2, "practice_trials": 0}
    set_parameters("study", short | {"status": "open", "contact": "lab@example.org"})
    for _ in range(16):
        phone = Phone()
        for _ in range(2):
            assert ("honestly" in phone.step["instructions"]) == phone.dealt().condition.endswith("honest")
            phone.pass_on(1)
            phone.send(f"questionnaires/{phone.step['id']}", answers={"enjoyment": 5})
        assert phone.step["reason"] == "finished"
    cells = Counter(Trial.objects.values_list("condition", "trial_index", "r_max_s", "mute_s", "offset_s"))
    assert len(cells) == 32
    assert ("r_max=10;mute=2;offset=back;instruction=honest", 1, 10, 2, -15) in cells
    assert set(Answer.objects.values_list("condition", "block")) == {cell[:2] for cell in cells}
