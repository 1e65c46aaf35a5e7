import json
import socket
import time
from contextlib import ExitStack
from urllib.request import Request, urlopen

import pytest

from analysis.files.errors import InputError
from hooked.game.models import Trial
from hooked.jobs.models import Job
from hooked.serve import _in_background, serving
from tests.hooked.game.players import open_experiment
from tests.servers import eventually, listens, url_of_test_database


@pytest.mark.django_db(transaction=True)
def test_one_command_is_a_whole_site_and_leaves_nothing_behind_when_killed(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", url_of_test_database())
    open_experiment(1, excerpts_per_song=1)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]

    def call(method, path, body=None, token=""):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data = body and json.dumps(body).encode()
        with urlopen(
            Request(f"http://127.0.0.1:{port}{path}", data, headers, method=method), timeout=60
        ) as response:
            return response.read()

    with serving(port=port) as site, ExitStack() as stalled:
        for _ in range(20):  # more phones in a tunnel than the server has threads
            phone = stalled.enter_context(socket.create_connection(("127.0.0.1", port)))
            phone.sendall(
                b"POST /api/experiments/study/players HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{"
            )
        joined = json.loads(call("POST", "/api/experiments/study/players", {"consent": True}))
        assert len(call("GET", joined["next"]["excerpt_url"])) > 50_000
        call(
            "PUT",
            f"/api/trials/{joined['next']['id']}/recognition",
            {"response": "no", "rt_s": 0},
            joined["token"],
        )
        eventually(Trial.objects.filter(counted=1).exists)
        eventually(Job.objects.filter(state="done").exists)
        with pytest.raises(InputError, match=f"port {port}: Address already in use"), serving(port=port):
            pass
        stalled.close()
        site.kill()
        eventually(lambda: not listens(port))


def test_background_work_with_nothing_to_do_is_not_begun_again():
    calls = []
    with _in_background(calls.append):
        time.sleep(0.05)
    assert len(calls) == 1
