"""What holds with no setting changed, and what a wrong setting says."""

import logging
import subprocess
import sys

import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import OperationalError
from django.test import Client

from analysis.files.errors import InputError
from hooked import environment
from hooked.game import playing
from hooked.game.models import Trial
from hooked.operations.logs import Impersonal, Unrepeated
from tests import servers
from tests.hooked.game.players import Phone, open_experiment


@pytest.fixture
def log(monkeypatch):
    """What the site's own handler writes."""
    (handler,), lines = logging.getLogger("django").handlers, []
    monkeypatch.setattr(handler, "emit", lambda record: lines.append(handler.format(record)))
    monkeypatch.setattr(handler, "filters", [Unrepeated()])
    assert isinstance(handler.formatter, Impersonal)
    return lines


def test_the_database_holds_no_token_address_or_default_login(db):
    open_experiment(1)
    phone = Phone()
    phone.client.defaults |= {"REMOTE_ADDR": "192.0.2.77", "HTTP_X_FORWARDED_FOR": "192.0.2.77"}
    phone.win()
    everything = repr([list(model._base_manager.values()) for model in apps.get_models()])
    assert "lab@example.org" in everything
    assert not any(secret in everything for secret in (phone.token, "192.0.2.77", "127.0.0.1"))
    assert not User.objects.exists()


def test_cookies_are_secure_over_tls_and_usable_without(db):
    open_experiment(1)
    for path in ("/admin/login/", "/play/study/?lang=nl"):
        for secure in (True, False):
            (cookie,) = Client().get(path, secure=secure).cookies.values()
            assert bool(cookie["secure"]) == secure


def test_a_fault_shows_nothing_and_logs_nothing_personal(db, log, monkeypatch):
    open_experiment(1)
    phone = Phone(participant_id="P-0451")
    row = f"P-0451 {phone.token}"

    def fail(*_):
        raise ValueError(row)

    monkeypatch.setattr(playing, "abandon", fail)
    phone.client.raise_request_exception = False
    replies = [phone.put(f"trials/{phone.step['id']}/abandon?id=P-0451") for _ in range(3)]
    assert replies[0].status_code == 500
    assert len(replies[0].content) < 300
    (line,) = log
    assert "500 for /api/trials/<int:id>/abandon" in line
    assert "in fail" in line
    assert not any(str(secret) in line for secret in ("P-0451", phone.token, phone.step["id"], "127.0.0.1"))


@pytest.mark.parametrize("error", [OperationalError("database or disk is full"), OSError(28, "No space")])
def test_an_answer_that_could_not_be_stored_is_not_acknowledged(db, log, monkeypatch, error):
    open_experiment(1)
    phone = Phone()

    def fail(*_):
        raise error

    with monkeypatch.context() as outage:
        outage.setattr("hooked.game.sittings.Sitting._insert", fail)
        reply = phone.put(f"trials/{phone.step['id']}/recognition", response="no", rt_s=1)
    assert (reply.status_code, reply["Retry-After"]) == (503, "2")
    assert phone.recognise("no")["next"]["player"]["trials"] == Trial.objects.count() == 1


@pytest.mark.parametrize(
    ("variables", "read", "cause"),
    [
        ({"HOOKED_PROXIES": "nginx"}, environment.proxies, "HOOKED_PROXIES: 'nginx'"),
        ({"HOOKED_URL": "example.org"}, environment.site, "HOOKED_URL: it must look like"),
        ({"HOOKED_URL": "https://example.org"}, environment.site, "address in HOOKED_PROXIES"),
        ({"HOOKED_CLIPS": "store"}, environment.clip_sender, "needs HOOKED_S3_URL"),
        ({"HOOKED_S3_URL": "s3://bucket"}, environment.object_store, "https://host/bucket"),
        ({"REDIS_URL": "localhost"}, environment.redis_url, "REDIS_URL: it must look like"),
        ({}, lambda: environment.database("postgres://me:se/cret@host/name"), "DATABASE_URL: it must"),
    ],
)
def test_a_wrong_variable_is_named(monkeypatch, variables, read, cause):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=cause):
        read()


@pytest.mark.servers
def test_djangos_deployment_checks_pass_with_a_generated_key(tmp_path):
    env = servers.environment(tmp_path, HOOKED_URL="https://hooked.example.org", HOOKED_PROXIES="127.0.0.1")
    command = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level=WARNING"]
    done = subprocess.run([*command, "--settings=hooked.settings"], env=env, capture_output=True, text=True)
    assert "no issues (2 silenced)" in done.stdout, done.stderr  # HSTS for subdomains, and its preloading
    assert (tmp_path / "secret-key").read_text() != settings.SECRET_KEY
    assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0
