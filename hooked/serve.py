"""`hooked serve`: the web server and all background work, as one command."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any
lazy import http.client
lazy import logging
lazy import multiprocessing
lazy import signal
lazy import socket
lazy import subprocess
lazy import threading

import click
lazy from django.conf import settings
lazy from django.db import connection
lazy from django.urls import get_resolver
lazy from granian import Granian
lazy from granian.constants import Interfaces
lazy from granian.log import LogLevels

from analysis.files.errors import InputError
lazy from hooked.experiments.models import Experiment
lazy from hooked.experiments.operations import settle
lazy from hooked.game.joining import forget_old_previews
lazy from hooked.game.learning import learn_all
lazy from hooked.game.tables import table_of
lazy from hooked.home import start
lazy from hooked.jobs.worker import work
lazy from hooked.operations.flushing import commit_without_waiting, keep_log_short
lazy from hooked.operations.pruning import prune_clips
lazy from hooked.research.totals import update_totals

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
CONNECTIONS_PER_WORKER = 8192  # a phone holds some open between its answers
SECONDS_TO_FINISH_REQUESTS = 10
_SECONDS_TO_START = 120
_LEARN_EVERY_S = 10
_PRUNE_FIRST_S, _PRUNE_EVERY_S = 3600, 24 * 3600
_RETRY_S = 5
_PARENT = "HOOKED_SERVE_PARENT"

type Task = Callable[[threading.Event], None]


@click.command("serve")
@click.option("--host", default=DEFAULT_HOST, show_default=True, help="0.0.0.0 lets other devices in.")
@click.option("--port", type=click.IntRange(1, 65535), default=DEFAULT_PORT, show_default=True)
@click.option(
    "--workers", type=click.IntRange(1, 64), default=1, show_default=True, help="Web processes; one a core."
)
def command(host: str, port: int, workers: int) -> None:
    """Serve the game and the admin, and run the background jobs."""
    start()
    address = _free_address(host, port)
    if os.environ.pop(_PARENT, None):
        _end_with(lambda: os.read(sys.stdin.fileno(), 1))
    else:
        site = settings.SITE_URL or (f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")
        games = [site + experiment.get_absolute_url() for experiment in Experiment.objects.open()]
        click.echo("\n".join([f"Admin: {site}/admin/", *(f"Game: {game}" for game in games)]), err=True)
    connection.close()
    server = Granian(
        "hooked.asgi:application",
        address=address,
        port=port,
        interface=Interfaces.ASGINL,
        workers=workers,
        backpressure=CONNECTIONS_PER_WORKER,
        respawn_failed_workers=True,
        respawn_interval=0.1,
        workers_kill_timeout=SECONDS_TO_FINISH_REQUESTS,
        log_level=LogLevels.warning,
        log_dictconfig={
            "handlers": {
                name: {"class": "logging.StreamHandler", "formatter": "generic"}
                for name in ("console", "access")
            }
        },
    )
    # This process only watches the web processes, so the background work has its interpreter to itself.
    with _in_background(work, _keep_totals, _keep_learning, _keep_pruning, keep_log_short):
        server.serve(target_loader=_load_site, wrap_loader=False)


@contextmanager
def serving(
    host: str = DEFAULT_HOST, port: int = DEFAULT_PORT, workers: int = 1
) -> Iterator[subprocess.Popen[bytes]]:
    """Run the site as a child process, from when it answers until the block or this process ends."""
    address = _free_address(host, port)
    arguments = ["serve", f"--host={host}", f"--port={port}", f"--workers={workers}"]
    environment = os.environ | {_PARENT: "1"}
    with subprocess.Popen(
        [sys.executable, "-m", "hooked", *arguments], stdin=subprocess.PIPE, env=environment
    ) as site:
        try:
            _wait_for(site, {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address), port)
            yield site
        finally:
            site.terminate()
            site.wait()


def _wait_for(site: subprocess.Popen[bytes], address: str, port: int) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while site.poll() is None and time.monotonic() < deadline:
        probe = http.client.HTTPConnection(address, port, timeout=_SECONDS_TO_START)
        try:
            probe.request("GET", "/healthz")
            probe.getresponse()
            return
        except OSError:
            time.sleep(0.05)
        finally:
            probe.close()
    raise InputError(f"{address}, port {port}: the server did not start")


def _free_address(host: str, port: int) -> str:
    """The host's IP address. Granian would silently share a busy port with another granian."""
    try:
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_server(address, family=family).close()
    except (OSError, UnicodeError) as error:
        cause = os.strerror(error.errno) if type(error) is OSError and error.errno else error
        raise InputError(f"{host}, port {port}: {cause}") from error
    return str(address[0])


def _load_site() -> Any:
    """In each web process. The port opens only after this, so no player waits for what it prepares."""
    if parent := multiprocessing.parent_process():
        _end_with(parent.join)
    application = import_module("hooked.asgi").application
    get_resolver().reverse_dict  # noqa: B018 (imports every view)
    for experiment_id, revision in Experiment.objects.open().values_list("pk", "revision"):
        table_of(experiment_id, revision)
    connection.close()
    gc.collect()
    gc.freeze()  # All this stays, and every request would wait whenever the collector went through it.
    return application


def _end_with(wait_for_parent: Callable[[], object]) -> None:
    """A process whose parent was killed outright must not keep the port."""

    def watch() -> None:
        wait_for_parent()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SECONDS_TO_FINISH_REQUESTS + 5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _in_background(*tasks: Task) -> Iterator[None]:
    stop = threading.Event()

    def persist(task: Task) -> None:
        while not stop.is_set():
            try:
                task(stop)
                return  # It has been stopped, or has nothing to do on this database.
            except Exception:
                logging.getLogger(__name__).exception("Background work failed; again in %s s", _RETRY_S)
                connection.close()
                stop.wait(_RETRY_S)

    threads = [threading.Thread(target=persist, args=[task], daemon=True) for task in tasks]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(SECONDS_TO_FINISH_REQUESTS)


def _keep_totals(stop: threading.Event) -> None:
    commit_without_waiting()  # What a power cut takes of the totals is counted again.
    while not stop.wait(0.05 if update_totals() else 1):
        pass


def _keep_learning(stop: threading.Event) -> None:
    commit_without_waiting()
    for experiment in Experiment.objects.open():
        settle(experiment)  # has any missing clips cut
    while not stop.is_set():
        began = time.monotonic()
        learn_all()
        forget_old_previews()
        # However many players there are, learning gets at most a twentieth of a core.
        stop.wait(max(_LEARN_EVERY_S, 20 * (time.monotonic() - began)))


def _keep_pruning(stop: threading.Event) -> None:
    wait_s = _PRUNE_FIRST_S
    while not stop.wait(wait_s):
        prune_clips()
        connection.close()
        wait_s = _PRUNE_EVERY_S
