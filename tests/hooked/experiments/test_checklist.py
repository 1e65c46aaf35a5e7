import datetime

import pytest
from django.utils import timezone

from hooked.catalogue.models import Licence
from hooked.experiments.checklist import checklist
from hooked.experiments.operations import add_songs
from tests.hooked.arranging import set_parameters
from tests.hooked.catalogue.songs import make_song

pytestmark = pytest.mark.django_db


def unmet(experiment, *, blocking):
    experiment.refresh_from_db()
    return [item.text for item in checklist(experiment) if not item.ok and item.blocking == blocking]


def licence(days):
    return Licence.objects.create(holder="Label", expires_on=timezone.now().date() + datetime.timedelta(days))


def test_a_new_experiment_lacks_a_contact_and_songs():
    contact, songs = unmet(add_songs("study", []), blocking=True)
    assert "contact" in contact
    assert songs == "It has no songs."


def test_advice_does_not_block():
    add_songs("study", [make_song(licence=licence(-1)), make_song(licence=licence(5)), make_song(sections=1)])
    experiment = set_parameters(
        "study", {"contact": "a@example.org", "completion_url": "https://example.org/"}
    )
    assert unmet(experiment, blocking=True) == []
    expected = ["1 song lacks a licence", "expired", "ends within", "fewer than 3", "never ends"]
    assert all(part in text for part, text in zip(expected, unmet(experiment, blocking=False), strict=True))
