import asyncio

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator
from django.db import OperationalError
from django.test import Client

from hooked.game.sittings import hash_token
from hooked.live import feeds
from hooked.live.routing import websocket_application
from tests.hooked.arranging import count_all
from tests.hooked.research.played import make_researcher, make_study, play

pytestmark = pytest.mark.django_db(transaction=True)

DASHBOARD, LEADERBOARD = "/ws/dashboard/study/", "/ws/leaderboard/study/"
PATIENCE_S = 20


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(feeds, "POLL_S", 0.01)


@pytest.fixture
def study():
    return make_study(songs=1)


def cookie_of(user):
    client = Client()
    client.force_login(user)
    return f"sessionid={client.cookies['sessionid'].value}"


def socket(path, *, cookie="", token=None, origin="https://lab.test"):
    headers = [(b"host", b"lab.test"), (b"origin", origin.encode()), (b"cookie", cookie.encode())]
    return WebsocketCommunicator(websocket_application, path, headers, ["hooked", token] if token else None)


@async_to_sync
async def opens(path, **asking):
    asker = socket(path, **asking)
    connected, _ = await asker.connect(PATIENCE_S)
    await asker.disconnect()
    return connected


@async_to_sync
async def before_and_after(change, path, **asking):
    """The first message, and what comes after the change."""
    asker = socket(path, **asking)
    await asker.connect(PATIENCE_S)
    before = await asker.receive_json_from(PATIENCE_S)
    await sync_to_async(change)()
    after = await asker.receive_output(PATIENCE_S)
    await asker.disconnect()
    return before, after


def test_the_dashboard_opens_only_for_the_studys_staff_on_our_own_page(study, admin_user):
    study.players.create(token_hash=hash_token("secret"))
    own, other = (
        cookie_of(make_researcher(study)),
        cookie_of(make_researcher(make_study("other"), name="other")),
    )
    assert opens(DASHBOARD, cookie=own)
    assert opens(DASHBOARD, cookie=cookie_of(admin_user))
    assert not opens(DASHBOARD, cookie=own, origin="https://elsewhere.test")
    assert not opens(DASHBOARD, cookie=own, origin="https://lab.test:8443")
    assert not opens(DASHBOARD, cookie=other)
    assert not opens(DASHBOARD, token="secret")
    assert not opens(DASHBOARD)
    assert not opens("/ws/nothing/", cookie=own)


def test_the_leaderboard_opens_only_for_the_studys_players(study):
    study.players.create(token_hash=hash_token("secret"))
    make_study("other").players.create(token_hash=hash_token("another"))
    assert opens(LEADERBOARD, token="secret")
    assert not opens(LEADERBOARD, token="secret", origin="null")
    assert not opens(LEADERBOARD, token="another")
    assert not opens(LEADERBOARD)


def test_the_dashboard_follows_play(study):
    player = study.players.create()
    cookie = cookie_of(make_researcher(study))
    before, after = before_and_after(lambda: (play(player), count_all()), DASHBOARD, cookie=cookie)
    assert before["trials"] == 0
    assert '"trials":1,' in after["text"]
    assert not feeds._feeds


def test_a_researcher_who_is_taken_off_the_study_is_cut_off(study):
    cookie = cookie_of(make_researcher(study))
    _, after = before_and_after(
        lambda: (study.researchers.clear(), study.players.create()), DASHBOARD, cookie=cookie
    )
    assert after["type"] == "websocket.close"


def test_the_leaderboard_follows_the_scores_of_people(study):
    study.players.create(token_hash=hash_token("secret"), nickname="Oboe", score=5)
    study.players.create(nickname="Simulated", score=99, simulated=True)
    before, after = before_and_after(lambda: study.players.update(score=7), LEADERBOARD, token="secret")
    assert before == {"leaders": [{"position": 1, "nickname": "Oboe", "score": 5}]}
    assert '"score":7' in after["text"]


@async_to_sync
async def first_messages(read, watchers):
    watching = [feeds.watch(read) for _ in range(watchers)]
    texts = await asyncio.gather(*map(anext, watching))
    await asyncio.gather(*(watcher.aclose() for watcher in watching))
    return texts


def test_watchers_share_one_poll_which_outlasts_a_database_error():
    polls = []

    def read():
        polls.append(None)
        if len(polls) == 1:
            raise OperationalError("restarting")
        return len(polls)

    assert first_messages(read, 50) == ["2"] * 50
