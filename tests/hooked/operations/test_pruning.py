from hooked.experiments.operations import settle
from hooked.jobs.running import run_waiting
from hooked.operations.pruning import prune_clips
from tests.hooked.arranging import set_parameters
from tests.hooked.game.players import Phone, open_experiment


def test_only_clips_that_can_still_be_dealt_stay(db, home):
    def clips():
        return set(home.glob("files/clips/*/*"))

    settle(open_experiment(1, excerpts_per_song=1))
    run_waiting()
    first, phone = clips(), Phone()
    set_parameters("study", {"mute_s": "2"})
    run_waiting()
    second = clips() - first
    prune_clips()
    assert len(first) == len(clips()) == 3  # The excerpt is the same, and both continuations are new.
    assert second < clips()
    assert phone.client.get(phone.step["continuation_url"]).status_code == 200

    set_parameters("study", {"status": "closed"})
    prune_clips()
    assert not clips()
    assert list(home.glob("files/masters/*"))
