import pytest

from hooked.research.downloads import MOST_AT_ONCE
from hooked.research.models import Token
from tests.hooked.arranging import count_all
from tests.hooked.research.played import make_researcher, make_study, play, rows

STUDIES = "/api/research/experiments"
ROUTES = ["trials", "study.zip", "trials.csv", "linkage.csv"]


def bearer(user):
    token = Token(user=user, name="test")
    token.draw_secret()
    token.save()
    return {"Authorization": f"Bearer {token.secret}"}


@pytest.fixture
def headers(study):
    return bearer(make_researcher(study))


def test_a_researcher_lists_only_their_own_studies(client, headers, player):
    make_study("other")
    play(player)
    count_all()
    assert [(s["slug"], s["trials"]) for s in client.get(STUDIES, headers=headers).json()] == [("study", 1)]


def test_pages_hold_each_trial_once(client, headers, player):
    keys = [play(player).key for _ in range(5)]
    play(player.experiment.players.create(simulated=True))
    path, pages = f"{STUDIES}/study/trials?limit=2", []
    while path:
        page = client.get(path, headers=headers).json()
        pages.append(page["results"])
        path = page["next"]
    assert [[trial["trial"] for trial in page] for page in pages] == [keys[:2], keys[2:4], keys[4:]]
    assert pages[0][0].items() >= {("rt_s", 2.5), ("vt_s", None), ("flag", None), ("song", "song-1")}
    assert pages[0][0]["verified"] is True


def test_files_stream_and_take_filters(client, headers, player):
    play(player)
    assert client.get(f"{STUDIES}/study/study.zip?public=true", headers=headers).status_code == 409
    response = client.get(f"{STUDIES}/study/trials.csv?public=true", headers=headers)
    assert response["Content-Disposition"] == 'attachment; filename="study-public-trials.csv"'
    assert rows(response.getvalue())[0]["answered_at"] == "2026-03-01"
    response = client.get(
        f"{STUDIES}/study/trials.csv?since=2026-03-02", headers=headers | {"Accept": "text/csv"}
    )
    assert rows(response.getvalue()) == []


@pytest.mark.parametrize(
    "query",
    [
        "trials?limit=0",
        "trials?since=soon",
        "trials?public=true",
        "study.zip?pubic=true",
        "trials?condition=a=b",
    ],
)
def test_a_bad_query_is_refused_by_its_name(client, headers, query):
    response = client.get(f"{STUDIES}/study/{query}", headers=headers)
    assert response.status_code == 400
    assert response.json()["detail"].startswith(query.partition("?")[2].partition("=")[0])


@pytest.mark.parametrize("route", ROUTES)
def test_only_a_token_of_the_studys_researcher_opens_it(client, study, route):
    path, researcher = f"{STUDIES}/study/{route}", make_researcher(study, permissions=["export_linkage"])
    stranger = make_researcher(make_study("other"), name="stranger", permissions=["export_linkage"])
    headers = bearer(researcher)
    client.force_login(researcher)
    assert client.get(path).status_code == 401
    assert (
        client.get(path, headers={"Authorization": f"Bearer {Token.objects.get().digest}"}).status_code == 401
    )
    assert client.get(path, headers=bearer(stranger)).status_code == 404
    assert client.get(path, headers=headers).status_code == 200
    researcher.is_active = False
    researcher.save()
    assert client.get(path, headers=headers).status_code == 401


def test_the_linkage_needs_its_own_permission(client, study, player, headers):
    assert client.get(f"{STUDIES}/study/linkage.csv", headers=headers).status_code == 403
    headers = bearer(make_researcher(study, name="trusted", permissions=["export_linkage"]))
    assert b"PROLIFIC-77" in client.get(f"{STUDIES}/study/linkage.csv", headers=headers).getvalue()


@pytest.mark.django_db(transaction=True)
def test_slow_downloads_cannot_take_every_thread(client, headers):
    def start():
        return client.get(f"{STUDIES}/study/trials.csv", headers=headers)

    slow = [start() for _ in range(MOST_AT_ONCE)]
    for response in slow:
        next(response.streaming_content)
    assert start().status_code == 409
    for response in slow:
        response.close()
    assert start().status_code == 200
