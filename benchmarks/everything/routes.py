"""Each API route and page, through Django's test client, with the size's trials stored in SQLite.

Time is the median CPU of the whole application for one request, and memory is what that request allocates.
"""

import io
import json
import os
import resource
import shutil
import statistics
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

import django
lazy from django.conf import settings
lazy from django.contrib.auth.models import User
lazy from django.core.files.base import ContentFile
lazy from django.test import Client
lazy from django.urls import URLResolver, get_resolver, resolve
lazy from PIL import Image

from benchmarks.everything import floors
from benchmarks.everything.inputs import Size
from benchmarks.everything.results import Result
from benchmarks.filling import SLUG
from benchmarks.processes import run
from benchmarks.staff_pages import pages
lazy from hooked.catalogue.models import Section
lazy from hooked.experiments.models import Experiment
lazy from hooked.game.models import Trial
lazy from hooked.research.downloads import LINKAGE, STUDY, TRIALS, TRIALS_WORTH_A_PROCESS
lazy from hooked.research.models import Token
lazy from hooked.staff.upload_job import new_batch

BARE = "PUT /api/bare"
FORM = "application/x-www-form-urlencoded"
PLAYERS = 6


def cpu_s() -> float:
    """A large download is made by a child process."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


class Timed:
    """A client that notes each request's cost under its route."""

    def __init__(self) -> None:
        self.client, self.times_s, self.peaks = Client(), defaultdict(list), {}
        self.routes: set[str] = set()

    def __call__(
        self, method: str, address: str, body: object = "", *, token: str = "", name: str = ""
    ) -> dict:
        match = resolve(path := urlsplit(address).path)
        self.routes.add(match.route)
        for key, value in match.kwargs.items():
            path = path if key == "file" else path.replace(f"/{value}", f"/{key.upper()}", 1)
        name = f"{method} {name or path}"
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        tracemalloc.reset_peak()
        held, began = tracemalloc.get_traced_memory()[0], cpu_s()
        sent = (
            (urlencode(body), FORM) if path.startswith("/admin/") else (json.dumps(body), "application/json")
        )
        response = self.client.generic(method, address, *sent, headers=headers)
        for _ in response if response.streaming else ():
            pass
        if tracemalloc.is_tracing():
            self.peaks[name] = max(self.peaks.get(name, 0), tracemalloc.get_traced_memory()[1] - held)
        else:
            self.times_s[name].append(cpu_s() - began)
        if response.status_code >= 400:
            raise SystemExit(f"{name} gave {response.status_code}")
        return response.json() if response.get("Content-Type") == "application/json" else {}


def play(ask: Timed) -> None:
    site = f"/api/experiments/{SLUG}"
    for address in (f"/play/{SLUG}/", site, f"{site}/leaderboard", f"{site}/logo", "/clips/probe"):
        ask("GET", address)
    joined = ask("POST", f"{site}/players", {"consent": True})
    token, step = joined["token"], joined["next"]
    ask("GET", step["excerpt_url"], name="/clips/…")
    for turn in range(12):
        ask("PUT", "/api/bare", {"name": f"{token} {turn}"})
        route, body = {
            "trial": ("trials/{}/recognition", {"response": "yes", "rt_s": 2 + turn / 10}),
            "verification": ("trials/{}/verification", {"in_place": True, "vt_s": 1.5}),
            "prediction": ("predictions/{}", {"chosen": 0}),
            "questionnaire": ("questionnaires/{}", {"answers": {"age": 30}}),
        }[step["kind"]]
        if turn == 0:
            route, body = "trials/{}/abandon", {"reason": "reload"}
        step = ask("PUT", f"/api/{route.format(step['id'])}", body, token=token)["next"]
    ask("PUT", "/api/choice", {"playlist": ""}, token=token)
    for address in ("/api/next", "/api/me", "/api/me/data"):
        ask("GET", address, token=token)
    ask("DELETE", "/api/me", token=token)


def download(ask: Timed, token: str) -> None:
    for file in (STUDY, TRIALS, LINKAGE):
        ask("GET", f"/api/research/experiments/{SLUG}/{file}", token=token)


def administer(ask: Timed, experiment: Experiment) -> None:
    """What no link leads to."""
    section = Section.objects.current().filter(song__experiments=experiment).last()
    own, songs = f"/admin/experiments/experiment/{experiment.pk}", "/admin/catalogue/song"
    ask("GET", f"{songs}/masters/{section.master_id}/audition/?start_s=1")
    ask("POST", f"{songs}/sections/{section.pk}/edit/", {"start_s": section.start_s, "label": "verse"})
    ask("POST", f"{own}/preview/")
    for status in ("paused", "open"):
        ask("POST", f"{own}/status/", {"status": status})
    ask("PUT", f"/admin/experiments/experiment/uploads/{new_batch()}/0?name=a.wav", {"a": "a" * 10**6})


def routes_of(resolver: URLResolver, above: str = "") -> Iterator[str]:
    for pattern in resolver.url_patterns:
        route = URLResolver._join_route(above, str(pattern.pattern))
        yield from routes_of(pattern, route) if isinstance(pattern, URLResolver) else [route]


def ask_everything() -> None:
    os.environ.update(DJANGO_SETTINGS_MODULE="benchmarks.load.settings", HOOKED_RATE_LIMITS="off")
    django.setup()
    Image.new("RGB", (64, 64)).save(logo := io.BytesIO(), "PNG")
    experiment = Experiment.objects.get(slug=SLUG)
    experiment.prediction_every, experiment.questionnaire, experiment.questionnaire_after = 2, True, 1
    experiment.logo.save("logo.png", ContentFile(logo.getvalue()))
    token = Token(user=User.objects.create_superuser("benchmark"), name="benchmark")
    token.draw_secret()
    token.save()
    ask, staff = Timed(), Timed()
    staff.client.force_login(token.user)
    staff_pages = {name: address for name, address in pages(staff.client) if "?" not in name}
    for player in range(PLAYERS):
        if player == PLAYERS - 1:
            download(ask, token.secret)
            tracemalloc.start()
        play(ask)
        for address in (
            "/",
            "/api/schema/",
            "/api/research/experiments",
            f"/api/research/experiments/{SLUG}/trials",
        ):
            ask("GET", address, token=token.secret)
        for address in staff_pages.values():
            staff("GET", address)
    administer(staff, experiment)
    tracemalloc.stop()
    for _ in range(3):
        administer(staff, experiment)
    tracemalloc.start()
    if Trial.objects.count() < TRIALS_WORTH_A_PROCESS:
        download(ask, token.secret)
    else:
        child_bytes = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        ask.peaks |= {name: child_bytes for name in ask.times_s if name.endswith((STUDY, TRIALS, LINKAGE))}
    tracemalloc.stop()
    if (
        missing := {route for route in routes_of(get_resolver()) if not route.startswith("admin/")}
        - ask.routes
    ):
        raise SystemExit(f"No request for {', '.join(missing)}")
    times_s = {name: statistics.median(times) for name, times in (ask.times_s | staff.times_s).items()}
    peaks, bare_s = ask.peaks | staff.peaks, times_s.pop(BARE)
    began = cpu_s()
    floors.dump(settings.DATABASES["default"]["NAME"])
    dump_s = cpu_s() - began
    least = {
        name: ("dump", dump_s) if name.endswith((STUDY, TRIALS, LINKAGE)) else ("bare", bare_s)
        for name in times_s
    }
    print(json.dumps([(name, each, peaks[name] / 1e6, *least[name]) for name, each in times_s.items()]))


def measure(folder: Path, _size: Size, wanted: set[str]) -> Iterator[Result]:
    if wanted:
        return
    with TemporaryDirectory() as scratch:
        shutil.copytree(folder / "site", home := Path(scratch, "site"))
        yield from map(Result._make, json.loads(run(sys.executable, "-m", __name__, home=home).output))


if __name__ == "__main__":
    ask_everything()
