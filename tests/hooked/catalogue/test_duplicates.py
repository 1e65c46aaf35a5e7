import pytest

from analysis.files.parallel import Workers
from hooked.catalogue.models import Harmony
from hooked.experiments.import_command import import_into, summarise
from tests.analysis.studies.covers.music import sound
from tests.hooked.catalogue.sounds import write_wav

pytestmark = pytest.mark.django_db


def bring(path, slug="study"):
    return import_into(slug, path, workers=Workers(1))


def test_a_copy_of_a_song_in_another_experiment_is_reported_and_kept(tmp_path):
    for name, samples in {"Tune": sound(0), "Other": sound(1), "Short": sound(0, 2)}.items():
        write_wav(tmp_path / f"first/{name}.wav", samples)
    assert bring(tmp_path / "first", "earlier").duplicates == []
    imported = bring(write_wav(tmp_path / "Tune.wav", sound(0)[900:] / 2))
    assert summarise(imported, None)[:2] == [
        "Songs added: 1. Already in the catalogue: 0.",
        "“Tune” (tune-2) seems to be the same recording as “Tune” (tune).",
    ]
    assert bring(tmp_path / "Tune.wav").duplicates == []


def test_clips_are_compared_with_other_songs_only_and_a_pair_is_named_once(tmp_path):
    for number, name in enumerate("abc", 1):
        write_wav(tmp_path / f"{name}.wav", sound(0) / number)
    (tmp_path / "list.csv").write_text("song,file,position_s\ns,a.wav,0\ns,b.wav,60\nt,c.wav,0\n")
    imported = bring(tmp_path / "list.csv")
    assert [list(pair[:2]) for pair in imported.duplicates] == [imported.added]


def test_signatures_of_an_earlier_version_are_made_again(tmp_path):
    bring(write_wav(tmp_path / "a.wav", sound(0)))
    Harmony.objects.update(version=0, fingerprint=b"", progression=b"")
    assert len(bring(write_wav(tmp_path / "b.wav", sound(0) / 2)).duplicates) == 1


def test_an_interrupted_import_reports_its_pairs_when_it_is_finished(tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    for number in (1, 2):
        write_wav(tmp_path / f"songs/{number}.wav", sound(0) / number)
    with monkeypatch.context() as patch:
        patch.setattr("hooked.catalogue.duplicates.find_duplicates", interrupt)
        with pytest.raises(KeyboardInterrupt):
            bring(tmp_path / "songs")
    assert [len(bring(tmp_path / "songs").duplicates) for _ in range(2)] == [1, 0]
