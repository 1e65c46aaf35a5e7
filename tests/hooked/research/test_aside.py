import subprocess
from functools import partial
from types import SimpleNamespace

import psutil
import pytest
from django.contrib.auth.models import AnonymousUser

from hooked.research import downloads
from hooked.research.aside import giving_way, made_aside
from hooked.research.selection import Selection
from tests.hooked.arranging import count_all
from tests.hooked.game.players import Phone, open_experiment
from tests.servers import url_of_test_database


@pytest.mark.django_db(transaction=True)
def test_a_large_download_is_the_same_from_its_own_process(monkeypatch):
    def download():
        response = downloads.download(Selection(experiment), downloads.TRIALS, AnonymousUser())
        return response.getvalue()

    monkeypatch.setenv("DATABASE_URL", url_of_test_database())
    experiment = open_experiment(1)
    Phone().win()
    count_all()
    here, asked = download(), []
    monkeypatch.setattr(downloads, "TRIALS_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(downloads, "made_aside", lambda make: asked.append(make) or made_aside(make))
    assert download() == here
    assert (len(asked), here.count(b"\n")) == (1, 2)


def test_the_process_ends_with_the_download():
    before = set(psutil.Process().children())
    endless = made_aside(partial(map, bytes, range(10**9)))
    next(endless)
    (process,) = set(psutil.Process().children()) - before
    assert process.nice() > psutil.Process().nice()
    endless.close()
    assert not process.is_running()


def test_a_failure_breaks_the_download_off():
    with pytest.raises(subprocess.CalledProcessError):
        list(made_aside(partial(map, bytes, [1, -1])))


@pytest.mark.parametrize(("share", "pause_s"), [(0.1, 0), (0.65, 0.15)])
def test_an_export_pauses_only_while_the_web_process_is_busy(monkeypatch, share, pause_s):
    pauses = []
    clock = SimpleNamespace(
        monotonic=pauses.__len__, process_time=lambda: share * len(pauses), sleep=pauses.append
    )
    monkeypatch.setattr("hooked.research.aside.time", clock)
    assert list(giving_way(iter([b"a", b"b"]))) == [b"a", b"b"]
    assert pauses == pytest.approx([0, pause_s])
