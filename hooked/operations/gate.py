"""What every HTTP request passes on its way to Django: health, size limits, and a queue for its kind.

Answers, files and staff pages have threads of their own, so that neither clips that are still to be cut nor a
long download can hold up an answer. Each thread keeps one database connection.
"""

import asyncio
import io
import json
import logging
from contextlib import closing
from typing import Any

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.db import connection

from hooked.game.api.base import LARGEST_BODY_BYTES
from hooked.operations.flushing import Flusher, commit_without_waiting
from hooked.operations.health import readiness
from hooked.operations.hosts import is_ours
from hooked.operations.lanes import Lane, OverloadedError
from hooked.operations.middleware import STORAGE_FAILED
from hooked.operations.proxies import Scope, as_sent
from hooked.operations.rates import is_joining
from hooked.operations.shortcuts import Messages, Shortcuts
from hooked.operations.streams import Streams, noting

# SQLite has one writer at a time. With PostgreSQL a thread mostly waits, for replies and for the disk.
ANSWER_THREADS = frozendict(sqlite=2, postgresql=6)
FILE_THREADS, STAFF_THREADS = 4, 6
BODY_TIMEOUT_S = 60
# The view checks who is sending, and the size, before it reads any of the file.
UPLOADS = "/admin/experiments/experiment/uploads/"
_STAFF = ("/admin/", "/api/research/", "/api/schema/")

logger = logging.getLogger(__name__)


class RefusedError(Exception):
    """A status, and its cause."""


class Gate:
    def __init__(self, django: Any) -> None:
        self._django, self._shortcuts = django, Shortcuts()
        self._answers = Lane(ANSWER_THREADS[connection.vendor], commit_without_waiting)
        self._files = Lane(FILE_THREADS)
        self._staff, self._flusher = Streams(django, STAFF_THREADS), Flusher()

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        try:
            messages = await self._reply(as_sent(scope), receive, send)
        except RefusedError as refusal:
            status, cause = refusal.args
            messages = _json(status, {"detail": cause}, (b"connection", b"close"))
        except OverloadedError:
            logger.warning("Overloaded: some requests are refused")
            messages = _json(503, {"detail": "The server is busy. Send it again."}, (b"retry-after", b"5"))
        except ConnectionAbortedError:
            return
        for message in messages:
            await send(message)

    async def _reply(self, scope: Scope, receive: Any, send: Any) -> Messages:
        path = scope["path"]
        if path == "/healthz":
            return _json(200, {"status": "ok"})
        if path == "/readyz":
            ready, parts = await self._answers.run(readiness)
            return _json(200 if ready else 503, parts)
        if not all(is_ours(value, settings.HOSTS) for name, value in scope["headers"] if name == b"host"):
            raise RefusedError(400, "This server does not go by that name. Its admin can set HOOKED_URL.")
        if messages := self._shortcuts.reply(scope):
            return messages
        if not scope["query_string"].isascii():
            raise RefusedError(400, "An address must be percent-encoded.")
        if path.startswith(UPLOADS) and scope["method"] == "PUT":
            await self._staff.run(scope, [], receive, send)
            return []
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE if path.startswith("/admin/") else LARGEST_BODY_BYTES
        scope, body = await _with_body(scope, receive, limit)
        if path.startswith(_STAFF):
            await self._staff.run(scope, [{"type": "http.request", "body": body}], receive, send)
            return []
        # Newcomers wait outside, so that those who are playing can finish their games.
        if is_joining(scope["method"], path) and (self._answers.is_behind or self._files.is_behind):
            raise OverloadedError
        if not path.startswith("/api/"):
            return await self._files.run(self._whole_reply, scope, io.BytesIO(body))
        messages = await self._answers.run(self._whole_reply, scope, io.BytesIO(body))
        try:
            await self._flusher.flush()
        except OSError as error:
            logger.error("Storage failed: %s", error.strerror)
            raise RefusedError(503, STORAGE_FAILED) from error
        return messages

    def _whole_reply(self, scope: Any, body: Any) -> Messages:
        """A player's replies are small, so each crosses between threads once, not in four parts."""
        start: dict[str, Any] = {}
        with closing(self._django(build_environ(scope, body), noting(start))) as response:
            messages = [start, {"type": "http.response.body", "body": b"".join(response)}]
        self._shortcuts.learn(scope, messages)
        return messages


async def _with_body(scope: Scope, receive: Any, limit: int) -> tuple[Scope, bytes]:
    """The body is read before a thread is taken, so phones that stall while sending hold up nobody."""
    stated = next((int(value) for name, value in scope["headers"] if name == b"content-length"), None)
    if scope["method"] in ("GET", "HEAD") and not stated:
        return scope, b""
    body, more = bytearray(), True
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            while more and max(stated or 0, len(body)) <= limit:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ConnectionAbortedError
                body += message.get("body", b"")
                more = message.get("more_body", False)
    except TimeoutError:
        raise RefusedError(408, f"The request did not arrive within {BODY_TIMEOUT_S} s.") from None
    if more or len(body) > limit:
        raise RefusedError(413, f"A request may have at most {limit} bytes.")
    if stated is None:  # WSGI reads nothing of a body that came in chunks, without a length
        scope = scope | {"headers": [*scope["headers"], (b"content-length", b"%d" % len(body))]}
    return scope, bytes(body)


def _json(status: int, content: dict[str, str], *headers: tuple[bytes, bytes]) -> Messages:
    usual = [(b"content-type", b"application/json"), (b"cache-control", b"no-store")]
    return [
        {"type": "http.response.start", "status": status, "headers": [*usual, *headers]},
        {"type": "http.response.body", "body": json.dumps(content).encode()},
    ]
