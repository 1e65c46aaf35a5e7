"""The server behind deploy/nginx.conf, with TLS."""

import asyncio
import json
import re
import socket
import ssl
from pathlib import Path

import pytest
import requests

from hooked.staff.upload_job import new_batch
from tests import servers
from tests.hooked.operations.crowd import Crowd
from tests.hooked.operations.sites import PARTICIPANT, SLUG, TOKEN, faults

pytestmark = pytest.mark.servers


def test_play_and_administration_through_nginx(env, tmp_path):
    (port,) = servers.free_ports(1)
    url, certificate = f"https://localhost:{port}", str(tmp_path / "fullchain.pem")
    env |= {"HOOKED_URL": url, "HOOKED_PROXIES": "127.0.0.1", "HOOKED_CLIPS": "proxy"}
    password = servers.hooked(env, "admin").stdout.split()[-1]
    browser = requests.Session()
    browser.verify, browser.trust_env, browser.headers["Origin"] = certificate, False, url
    with servers.Site(env) as site, servers.nginx(tmp_path, port, site), browser:
        page = browser.get(f"{url}/play/{SLUG}/?participant_id={PARTICIPANT}")
        assert page.ok
        assert page.headers["Strict-Transport-Security"] == "max-age=15552000"
        assert browser.get(f"{url}/readyz").json() == {"database": "ok", "disk": "ok"}
        plain = browser.get(f"http://localhost:{site.port}/admin/", allow_redirects=False)
        assert plain.headers["Location"].startswith("https://")

        told, clips = set(), set()
        for _ in range(12):
            step = browser.post(f"{url}/api/experiments/{SLUG}/players", json={"consent": True}).json()[
                "next"
            ]
            clip = browser.get(url + step["continuation_url"])
            told.add(frozenset((name, value) for name, value in clip.headers.items() if name != "Date"))
            clips.add(clip.content)
        assert len(told) == 1 < len(clips)
        assert "Accept-Ranges" in clip.headers  # nginx's doing
        assert "X-Accel-Redirect" not in clip.headers
        file = next(Path(env["HOOKED_HOME"]).glob("files/clips/*/*.mp3")).relative_to(env["HOOKED_HOME"])
        assert browser.get(f"{url}/_hooked/{file}").status_code == 404

        browser.get(f"{url}/admin/login/")
        form = {
            "username": "admin",
            "password": password,
            "csrfmiddlewaretoken": browser.cookies["csrftoken"],
        }
        assert browser.post(f"{url}/admin/login/?next=/admin/", form).url == f"{url}/admin/"
        assert {cookie.name for cookie in browser.cookies if cookie.secure} == {"csrftoken", "sessionid"}
        upload = f"{url}/admin/experiments/experiment/uploads/{new_batch()}/0?name=a.wav"
        assert browser.put(upload, bytes(5_000_000), headers={"X-CSRFToken": browser.cookies["csrftoken"]}).ok

        context = ssl.create_default_context(cafile=certificate)
        with context.wrap_socket(
            socket.create_connection(("127.0.0.1", port)), server_hostname="localhost"
        ) as live:
            live.sendall(
                f"GET /ws/leaderboard/{SLUG}/ HTTP/1.1\r\nHost: localhost:{port}\r\nOrigin: {url}\r\n"
                "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Protocol: hooked, {TOKEN}\r\n\r\n".encode()
            )
            assert live.recv(12) == b"HTTP/1.1 101"
        logs = site.log + "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert " GET 200 " in logs
    assert not re.search(f"{PARTICIPANT}|{TOKEN}|127.0.0.1", logs)


def test_a_killed_server_loses_nothing_and_a_stopped_one_finishes_its_requests(env):
    async def play_through_a_kill(site):
        crowd = Crowd(SLUG, [site.port], pace=0.01, clips=False)
        crowd.grow(10)
        for mishap in (site.kill, site.start, None):
            target = len(crowd.acknowledged) + 20 * (mishap != site.start)
            await asyncio.to_thread(
                servers.eventually, lambda target=target: len(crowd.acknowledged) >= target
            )
            await (asyncio.to_thread(mishap) if mishap else crowd.shrink())
        return crowd

    with servers.Site(env | {"HOOKED_RATE_LIMITS": "off"}) as site:
        crowd = asyncio.run(play_through_a_kill(site))
        assert 0 in {each.status for each in crowd.tries}
        assert faults(crowd, env) == 0

        with socket.create_connection(("127.0.0.1", site.port), servers.PATIENCE_S) as phone:
            body = json.dumps({"consent": True}).encode()
            head = f"POST /api/experiments/{SLUG}/players HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}"
            phone.sendall(f"{head}\r\nExpect: 100-continue\r\n\r\n".encode())
            assert b"100 Continue" in phone.recv(100)
            site.process.terminate()
            servers.eventually(lambda: not servers.listens(site.port))
            phone.sendall(body)
            assert phone.recv(12) == b"HTTP/1.1 201"
        assert site.process.wait(servers.PATIENCE_S) == 0
