import datetime

import pytest
from django.utils import timezone

from analysis.files.tables import Column, read_table
from hooked.catalogue.masters import local_path
from hooked.catalogue.models import Licence, Section, Song
from hooked.game.models import Trial
from tests.hooked.arranging import count_all
from tests.hooked.catalogue.songs import make_song
from tests.hooked.game.players import Phone, open_experiment
from tests.hooked.staff.forms import url


def act(client, action, songs, **values):
    selection = {"action": action, "_selected_action": [song.pk for song in songs]}
    asked = client.post(url("catalogue_song_changelist"), selection)
    assert f"For {len(songs)} song" in asked.text
    return client.post(url("catalogue_song_changelist"), selection | values | {"confirmed": "yes"})


def test_the_page_plays_each_excerpt_and_both_continuations(admin_client):
    song = open_experiment(1, r_max_s=2, v_max_s=1).songs.get()
    ((_, _, _, rows),) = admin_client.get(url("song", song.pk)).context["masters"]
    assert [sound[:2] for sound in rows[1].sounds] == [
        ("Excerpt", 16),
        ("In place", 20),
        ("Shifted +15 s", 35),
    ]
    assert {admin_client.get(address)["Content-Type"] for *_, address in rows[1].sounds} == {"audio/mpeg"}


def test_a_section_with_trials_outlives_an_edit_but_is_dealt_no_more(admin_client):
    song = open_experiment([make_song(sections=1)]).songs.get()
    Phone().recognise("no")
    heard = Section.objects.values("name", "start_s", "end_s").get()
    admin_client.post(url("boundary_edit", Section.objects.get().pk), {"start_s": 2})
    Phone().recognise("no")
    count_all()
    first, second = (trial.section for trial in Trial.objects.order_by("pk"))
    assert Section.objects.get(**heard) == first
    assert second.start_s == 2
    assert [row.choice.section for row in admin_client.get(url("song", song.pk)).context["retired"]] == [
        first
    ]


@pytest.mark.parametrize("start_s", ["", "nan", "soon", "-3", "500", "16.2"])
def test_a_bad_boundary_is_explained(admin_client, start_s):
    master = make_song().masters.get()
    page = admin_client.post(url("boundary_add", master.pk), {"start_s": start_s}, follow=True)
    assert "Nothing was changed." in page.text
    assert Section.objects.count() == 3


def test_a_licence_set_for_many_songs_holds_at_once(admin_client):
    *ended, playable = open_experiment(3).songs.all()
    Phone()
    licence = Licence.objects.create(holder="Label", expires_on=datetime.date(2020, 1, 1))
    act(admin_client, "set_licence", ended, licence=licence.pk)
    Phone().pass_on(3)
    assert {trial.section.song for trial in Trial.objects.all()} == {playable}


def test_songs_are_added_from_the_catalogue(admin_client):
    experiment, song = open_experiment(0), make_song()
    act(admin_client, "add_to_experiment", [song], experiment=experiment.pk)
    assert experiment.songs.get() == song


def test_licences_that_end_soon_are_shown(admin_client):
    today = timezone.now().date()
    licences = [
        Licence.objects.create(holder=f"In {n}", expires_on=today + datetime.timedelta(n))
        for n in (-1, 0, 60, 61)
    ]
    open_experiment([make_song(licence=licence) for licence in licences])
    listed = (
        admin_client.get(url("catalogue_licence_changelist"), {"expiry": "soon"}).context["cl"].result_list
    )
    assert list(listed) == licences[1:3]
    home = admin_client.get(url("index")).text
    assert [f">{licence.holder}<" in home for licence in licences] == [True, True, True, False]


def test_plays_are_counted_by_month_and_titles_stay_text(admin_client, tmp_path):
    open_experiment([make_song(title="=1+1")])
    Phone().pass_on(4)
    for trial, day in zip(Trial.objects.all(), ["01-14", "01-31", "02-01", "02-28"], strict=True):
        Trial.objects.filter(pk=trial.pk).update(answered_at=f"2026-{day}T23:59Z")
    count_all()
    reply = admin_client.get(
        url("plays"), {"first_day": "2026-01-15", "last_day": "2026-03-01", "monthly": "on"}
    )
    assert ",=1+1" not in reply.text
    (tmp_path / "plays.csv").write_bytes(reply.content)
    table = read_table(
        tmp_path / "plays.csv", [Column("title"), Column("last_day"), Column("plays", "integer")]
    )
    assert table.to_numpy().tolist() == [["=1+1", "2026-01-31", 1], ["=1+1", "2026-02-28", 2]]


def test_only_an_unheard_song_can_be_deleted_and_its_audio_goes_too(
    admin_client, django_capture_on_commit_callbacks
):
    experiment = open_experiment([heard := make_song()])
    Phone().recognise("no")
    experiment.songs.clear()
    unheard = make_song(sections=1)
    audio = local_path(unheard.masters.get())
    with django_capture_on_commit_callbacks(execute=True):
        for song in (heard, unheard):
            admin_client.post(url("catalogue_song_delete", song.pk), {"post": "yes"})
    assert Song.objects.get() == heard
    assert not audio.exists()
