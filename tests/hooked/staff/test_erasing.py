import pytest
from django.contrib.admin.models import LogEntry

from hooked.game.models import Player, Trial
from hooked.research.totals import trials_per_experiment
from tests.hooked.arranging import count_all
from tests.hooked.game.players import Phone, open_experiment
from tests.hooked.research.played import make_researcher
from tests.hooked.staff.forms import url


@pytest.fixture
def study(db):
    study = open_experiment(2)
    open_experiment(1, slug="other")
    for slug, participant in (("study", "P-1"), ("study", "P-2"), ("study", "P-1"), ("other", "P-1")):
        Phone(slug, participant_id=participant).win()
    count_all()
    return study


def test_a_player_is_found_by_participant_id_nickname_or_number(admin_client, study):
    first, second, third = study.players.order_by("pk")
    for who, found in [
        ("P-1", [first, third]),
        (second.nickname.upper(), [second]),
        (third.pk, [third]),
        ("P", []),
    ]:
        assert admin_client.post(url("experiment_erase", study.pk), {"who": who}).context["found"] == found
    assert Player.objects.count() == 4


def test_only_those_found_and_ticked_are_erased(admin_client, study):
    first, second, third, elsewhere = Player.objects.order_by("pk").values_list("pk", flat=True)
    ticked = {"who": "P-1", "erase": "yes", "player": [first, second, elsewhere]}
    assert admin_client.post(url("experiment_erase", study.pk), ticked).status_code == 302
    assert set(Trial.objects.values_list("player", flat=True)) == {second, third, elsewhere}
    assert trials_per_experiment()[study.pk] == study.players.count() == 2
    assert LogEntry.objects.get().change_message == f"Erased on request: player {first}."


@pytest.mark.parametrize("permission", ["export_linkage", "delete_player"])
def test_erasing_needs_both_permissions(client, study, permission):
    client.force_login(make_researcher(study, permissions=[permission]))
    assert client.post(url("experiment_erase", study.pk), {"who": "P-1"}).status_code == 403
