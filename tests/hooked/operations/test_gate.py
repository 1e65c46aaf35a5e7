import asyncio
import itertools
import json
import threading
from contextlib import nullcontext

import pytest
from django.db import connection

from hooked.operations import gate, lanes, streams
from hooked.operations.gate import Gate

JOIN, ANSWER = ("POST", "/api/experiments/study/players"), ("PUT", "/api/trials/1/recognition")


def echo(environ, start_response):
    start_response("200 OK", [])
    yield environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH", 0)))


def scope_of(method, path, *headers):
    scope = {"type": "http", "http_version": "1.1", "query_string": b"", "headers": list(headers)}
    return scope | {"method": method, "path": path}


async def ask(site, method, path, *chunks, length=None, ends=True, host="localhost"):
    unsent, replies = list(chunks) or [b""], []

    async def receive():
        if not unsent:
            await asyncio.Event().wait()
        return {"type": "http.request", "body": unsent.pop(0), "more_body": bool(unsent) or not ends}

    async def send(message):
        replies.append(message)

    headers = [] if length is None else [(b"content-length", b"%d" % length)]
    await site(scope_of(method, path, (b"host", host.encode()), *headers), receive, send)
    return replies[0]["status"], b"".join(reply.get("body", b"") for reply in replies)


@pytest.mark.parametrize(("route", "limit"), [(ANSWER, 200_000), (("POST", "/admin/login/"), 2_500_000)])
def test_a_body_beyond_the_limit_is_refused_without_waiting_for_it(route, limit):
    def reply(*chunks, **how):
        return asyncio.run(ask(Gate(echo), *route, *chunks, **how))

    assert reply(bytes(limit - 1), b"!") == (200, bytes(limit - 1) + b"!")
    for status, body in (reply(length=limit + 1, ends=False), reply(bytes(limit), b"!", ends=False)):
        assert (status, json.loads(body)["detail"]) == (413, f"A request may have at most {limit} bytes.")


def test_a_body_that_never_arrives_is_given_up(monkeypatch):
    monkeypatch.setattr(gate, "BODY_TIMEOUT_S", 0.01)
    assert asyncio.run(ask(Gate(echo), *ANSWER, b"{", length=9, ends=False))[0] == 408


def test_overload_refuses_newcomers_first_then_what_waited_too_long_and_recovers(monkeypatch):
    monkeypatch.setattr(lanes, "BURST_S", 0)
    monkeypatch.setattr(lanes, "LONGEST_WAIT_S", 0.05)
    relief, begun = threading.Event(), []

    def slow(environ, start_response):
        if environ["PATH_INFO"].startswith("/api/"):
            begun.append(environ["PATH_INFO"])
            relief.wait(60)
        yield from echo(environ, start_response)

    async def story(site):
        busy = [
            asyncio.create_task(ask(site, *ANSWER)) for _ in range(gate.ANSWER_THREADS[connection.vendor])
        ]
        while len(begun) < len(busy):
            await asyncio.sleep(0.01)
        assert (await ask(site, *ANSWER))[0] == 503
        monkeypatch.setattr(lanes, "LONGEST_WAIT_S", 60)
        busy.append(asyncio.create_task(ask(site, *ANSWER)))
        assert (await ask(site, *JOIN))[0] == 503
        assert [(await ask(site, "GET", path))[0] for path in ("/healthz", "/clips/probe")] == [200, 200]
        relief.set()
        assert {status for status, _ in await asyncio.gather(*busy)} == {200}
        assert len(begun) == len(busy)
        assert (await ask(site, *JOIN))[0] == 200

    try:
        asyncio.run(story(Gate(slow)))
    finally:
        relief.set()


@pytest.mark.parametrize(
    ("hosts", "ours", "others"),
    [
        (
            (),
            ["192.168.1.7:8000", "[::1]", "localhost", "labpc", "mac.local."],
            ["evil.example", "1.2.3.4.nip.io"],
        ),
        (("hooked.example.org",), ["hooked.example.org:443"], ["localhost", "example.org", ""]),
    ],
)
def test_a_foreign_name_is_refused_but_not_a_health_check(settings, hosts, ours, others):
    def status(path, host):
        return asyncio.run(ask(Gate(echo), "GET", path, host=host))[0]

    settings.HOSTS = hosts
    assert (
        {status("/admin/", host) for host in ours} == {status("/healthz", host) for host in others} == {200}
    )
    assert {status("/admin/", host) for host in others} == {400}


@pytest.mark.parametrize(
    ("reader", "outcome"), [("leaves", nullcontext()), ("stalls", pytest.raises(TimeoutError))]
)
def test_a_download_ends_when_its_reader(monkeypatch, reader, outcome):
    monkeypatch.setattr(streams, "SILENCE_S", 0.05 if reader == "stalls" else 60)
    left, ended, sent = asyncio.Event(), [], []

    def endless(environ, start_response):
        start_response("200 OK", [])
        try:
            yield from itertools.repeat(b"row", 10_000)
        finally:
            ended.append(True)

    async def receive():
        await left.wait()
        return {"type": "http.disconnect"}

    async def send(message):
        sent.append(message)
        if len(sent) == 3:
            await left.wait() if reader == "stalls" else left.set()

    with outcome:
        asyncio.run(Gate(endless)(scope_of("GET", "/api/research/trials.csv"), receive, send))
    assert ended
    assert len(sent) < 6
    assert sent[-1]["more_body"]  # so that a part cannot pass for the whole
