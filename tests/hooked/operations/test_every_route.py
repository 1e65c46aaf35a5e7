"""Every route and socket, as four kinds of visitor. A new route must be for admins only, or be listed."""

import re

import pytest
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, resolve

from hooked.catalogue.masters import store
from hooked.catalogue.models import Licence
from hooked.game.models import Answer, Prediction
from hooked.jobs.models import Job
from hooked.live.routing import websocket_application
from hooked.research.models import Analysis, Token
from hooked.staff.jobs import progress_url
from hooked.staff.upload_job import new_batch
from tests.hooked.game.players import Phone, open_experiment
from tests.hooked.live.test_sockets import opens
from tests.hooked.queries import verbs
from tests.hooked.research.played import make_researcher

METHODS = ("GET", "POST", "PUT", "DELETE")
PRIVATE = "P-0451"
ANYONE = r"|admin/login/|api/schema/|play/.*|\^?clips/.*|api/experiments/.*"
PLAYERS_OWN = r"api/(next|choice|me|me/data)"
RESEARCHERS_OWN = (
    r"admin/(|logout/|password_change/.*|jsi18n/|research/study/|research/token/(add/)?)"
    r"|api/research/experiments"
)
# These only point to another address, which has its own guard.
POINTERS = r"admin/.*/<path:object_id>/|admin/experiments/experiment/add/"
MAY_OPEN = frozendict(
    stranger=ANYONE, player=f"{ANYONE}|{PLAYERS_OWN}", outsider=f"{ANYONE}|{RESEARCHERS_OWN}"
)


def routes(patterns, prefix=""):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def staff_client(user):
    token = Token(user=user, name="script")
    token.draw_secret()
    token.save()
    client = Client(headers={"Authorization": f"Bearer {token.secret}"})
    client.force_login(user)
    return client


class World:
    """A study with one of everything, and the visitors, none of whom but the admin has a part in it."""

    def __init__(self):
        study, other = open_experiment(2), open_experiment(1, slug="other")
        self.phone = Phone(participant_id=PRIVATE)
        self.phone.win()
        player, song = study.players.get(), study.songs.first()
        first, second, _ = song.sections.all()
        admin = User.objects.create_superuser("admin")
        store("analyses/a/report.html", PRIVATE.encode())
        job = Job.objects.create(title=PRIVATE, state="done", result={"folder": "analyses/a", "left_out": []})
        self.token = Phone().token
        self.clients = {
            "stranger": Client(),
            "player": Client(headers={"Authorization": f"Bearer {self.token}"}),
            "outsider": staff_client(make_researcher(other, permissions=["export_linkage"])),
            "admin": staff_client(admin),
        }
        self.study, self.job = study, job
        self.objects = {
            "analyses": Analysis.objects.create(experiment=study, selection={}, settings={}, job=job),
            "masters": first.master,
            "song/sections": first,
            "song": song,
            "licence": Licence.objects.create(holder=PRIVATE),
            "trial": player.trials.get(),
            "player": player,
            "prediction": Prediction.objects.create(
                key=1, player=player, section_a=first, section_b=second, chosen=first
            ),
            "answer": Answer.objects.create(key=1, player=player, question="name", value=PRIVATE),
            "job": job,
            "token": Token.objects.get(user=admin),
            "group": Group.objects.create(name=PRIVATE),
            "user": admin,
            "experiment": study,
        }

    def address(self, route):
        if "clips/(" in route:
            return self.phone.step["excerpt_url"]
        if "<str:signed>" in route:  # A signature is its own permission, so nobody is given a good one.
            return progress_url(self.job) + "0"
        thing = next((thing for name, thing in self.objects.items() if f"/{name}/" in route), self.study)
        values = {
            "slug": "study",
            "study_id": self.study.pk,
            "id": self.phone.step["id"] if route.startswith("api/") else thing.pk,
            "pk": thing.pk,
            "object_id": thing.pk,
            "content_type_id": ContentType.objects.get_for_model(self.study).pk,
            "batch": new_batch(),
            "place": 0,
            "name": "report.html",
            "file": "linkage.csv",
            "app_label": "game",
            "url": "nothing",
        }
        filled = re.sub(r"\(\?P<(\w+)>.*?\)|<(?:\w+:)?(\w+)>", lambda m: str(values[m[1] or m[2]]), route)
        return "/" + filled.replace("^", "").removesuffix("$")


def visit(client, method, address):
    """The status, the body and the writes, which are then undone. The admin refuses by redirecting."""
    body = {"response": "no", "rt_s": 1, "in_place": True, "chosen": 0, "answers": {}}
    cookies = client.cookies.output(attrs=[], header="", sep=";")
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        if method == "PUT":
            response = client.put(address, body, "application/json")
        else:
            response = getattr(client, method.lower())(address)
        content = response.getvalue()
        transaction.set_rollback(True)
    client.cookies.load(cookies)
    writes = {"INSERT", "UPDATE", "DELETE"}.intersection(verbs(queries))
    policy = response.get("Content-Security-Policy", "")
    assert "default-src" in policy, address
    assert "unsafe" not in policy or "sandbox" in policy, address
    sent_to = response.get("Location", "").partition("?")[0]
    return {"/admin/login/": 401, "/admin/": 404}.get(sent_to, response.status_code), content, writes


@pytest.mark.django_db
def test_every_route_as_a_stranger_a_player_another_studys_researcher_and_an_admin():
    world, wrong, opened = World(), [], set()
    every = list(routes(get_resolver().url_patterns))
    for route in every:
        address = world.address(route)
        assert resolve(address).route.replace("^", "") == route.replace("^", "")
        for method in METHODS if "api/" in route or "uploads/" in route else METHODS[:2]:
            for who, client in world.clients.items():
                if who == "admin" and method != "GET" and not route.startswith("api/"):
                    continue  # An admin's forms have tests of their own.
                status, content, writes = visit(client, method, address)
                if who == "admin":
                    # An admin is no player.
                    right = status < 500 and not (status < 400 and re.fullmatch(PLAYERS_OWN, route))
                    opened |= {route} if status < 400 else set()
                elif re.fullmatch(MAY_OPEN[who], route):
                    right = status < 500 and PRIVATE.encode() not in content
                else:
                    points = status == 302 and re.fullmatch(POINTERS, route)
                    right = (points or status in (401, 403, 404, 405)) and not writes
                if not right:
                    wrong.append((who, method, route, status))
    assert not wrong, "\n".join(map(str, wrong))
    assert len(opened) > 0.6 * len(every)  # so the addresses are real, and the refusals were no accidents


@pytest.mark.django_db(transaction=True)
def test_every_socket_as_the_same_four():
    world, admitted = World(), set()
    for route in routes(websocket_application.routes):
        for who, client in world.clients.items():
            cookie = client.cookies.output(attrs=[], header="", sep=";")
            token = client.defaults.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")
            if opens(world.address(route), cookie=cookie, token=token):
                admitted.add((who, route))
    assert admitted == {
        ("player", "ws/leaderboard/<slug:slug>/"),
        ("admin", "ws/dashboard/<slug:slug>/"),
        ("admin", "ws/dashboard/<slug:slug>/simulated/"),
    }
