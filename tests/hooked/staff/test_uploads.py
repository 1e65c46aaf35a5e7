import json

import pytest
from django.core.files.storage import default_storage

from hooked.catalogue.masters import store
from hooked.catalogue.models import Licence, Section, Song
from hooked.experiments.models import Experiment
from hooked.jobs.models import Job
from hooked.jobs.running import run_waiting
from hooked.staff import uploads
from hooked.staff.upload_job import new_batch
from tests.hooked.catalogue.songs import make_song
from tests.hooked.catalogue.sounds import melody, wav_bytes, write_wav
from tests.hooked.staff.forms import url

SOUND = wav_bytes(melody(4))


@pytest.fixture(autouse=True)
def experiment(db, monkeypatch):
    monkeypatch.setattr("os.process_cpu_count", lambda: 1)
    return Experiment.objects.create(slug="study")


def put(client, batch, place, name, content):
    return client.put(url("upload_file", batch, place), content, query_params={"name": name})


def submit(client, batch, names, **fields):
    values = {"batch": batch, "names": json.dumps(names)} | fields
    return client.post(url("experiment_upload", Experiment.objects.get().pk), values)


def upload(client, files, **fields):
    """The job's page, once it is done."""
    batch = new_batch()
    for place, (name, content) in enumerate(files.items()):
        assert put(client, batch, place, name, content).status_code == 204
    address = submit(client, batch, dict(enumerate(files)), **fields).url
    assert "In progress" in client.get(address).text
    run_waiting()
    return client.get(address)


def test_good_files_are_imported_and_bad_ones_listed_by_their_own_names(admin_client, experiment):
    licence = Licence.objects.create(holder="Label")
    store("uploads/1600000000-0123456789abcdef/0/forgotten.wav", b"")
    page = upload(admin_client, {"hits/Zoë - 歌.wav": SOUND, "hits/<b>.mp3": b"no"}, licence=licence.pk)
    assert experiment.songs.values_list("artist", "title", "licence").get() == ("Zoë", "歌", licence.pk)
    assert "hits/&lt;b&gt;.mp3: cannot be decoded" in page.text
    assert default_storage.listdir("uploads") == ([], [])


def test_a_job_that_dies_at_its_very_end_still_has_its_files(admin_client, monkeypatch):
    def die():
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("hooked.staff.upload_job._discard_abandoned", die)
        with pytest.raises(KeyboardInterrupt):
            upload(admin_client, {"a.wav": SOUND})
    Job.objects.update(state=Job.State.WAITING)
    run_waiting()
    assert Job.objects.get(function__endswith="import_upload").result["failed"] == []
    assert default_storage.listdir("uploads") == ([], [])


def test_the_page_reports_songs_that_seem_the_same(admin_client):
    page = upload(admin_client, {"<i>.wav": wav_bytes(melody(12)), "b.wav": wav_bytes(melody(12, level=0.1))})
    assert "“b” (b) seems to be the same recording as “&lt;i&gt;” (i)." in page.text


def test_a_playlist_names_only_what_came_with_it(admin_client, tmp_path):
    elsewhere = write_wav(tmp_path / "private.wav", melody(4, seed=1))
    table = f"file,title\nset/a.wav,Named\n{elsewhere},Other\n".encode()
    page = upload(admin_client, {"list.csv": table, "mine/a.wav": SOUND, "mine/b.wav": SOUND})
    assert Song.objects.get().title == "Named"
    assert page.context["job"].result["failed"] == [
        f"list.csv, line 3: {elsewhere}: the audio file is missing",
        "mine/b.wav: the playlist does not name it",
    ]


def test_one_file_does_not_pass_for_two_of_that_name(admin_client):
    page = upload(admin_client, {"list.csv": b"file\nverse/a.wav\nchorus/a.wav\n", "a.wav": SOUND})
    assert page.text.count("files of several folders have this name") == 2
    assert not Song.objects.exists()


def test_a_sections_table_alone_replaces_boundaries_in_the_catalogue(admin_client):
    make_song()
    upload(admin_client, {"sections.csv": b"file,start_s\nsong-1.wav,5\nsong-1.wav,25\n"})
    assert [section.start_s for section in Section.objects.current()] == [5, 25]


def test_a_wrong_playlist_is_refused_as_it_arrives(admin_client):
    reply = put(admin_client, new_batch(), 0, "list.csv", b"file,year\na.wav,soon\n")
    assert (reply.status_code, reply.text) == (400, "line 2, column year: “soon” is not a number")
    assert not default_storage.exists("uploads")


def test_a_large_file_is_refused(admin_client, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILE_MB", 0.01)
    assert put(admin_client, new_batch(), 0, "a.wav", SOUND).status_code == 413


@pytest.mark.parametrize(
    "name", ["../../a.wav", "..", "", "a\0b.wav", "é" * 300 + ".wav", "C:\\music\\a.wav"]
)
def test_any_name_stays_in_its_place(admin_client, settings, name):
    batch = new_batch()
    assert put(admin_client, batch, 3, name, SOUND).status_code == 204
    (file,) = (path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
    assert file.parent == settings.MEDIA_ROOT / "uploads" / batch / "3"


@pytest.mark.parametrize("names", [{}, {0: "never-sent.wav"}, ["a.wav"], {"x": "a.wav"}, {0: 1}])
def test_no_job_starts_without_its_files(admin_client, names):
    assert submit(admin_client, new_batch(), names).context["form"].errors
    assert not Job.objects.exists()
