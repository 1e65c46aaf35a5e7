"""Store a small site's backup and study folder under this version's number.

    python -m tests.hooked.operations.stored.make

Run it for each release, and never for an earlier one: tests open them all. The songs are synthesised and the
players are scripts.
"""

import datetime
import hashlib
import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import av
import numpy as np
lazy from django.contrib.auth.models import User
lazy from django.core.files.storage import default_storage

from hooked.home import start
from tests.hooked.catalogue.sounds import RATE, melody
from tests.hooked.operations.sites import PARTICIPANT, SLUG, TOKEN
lazy from hooked.catalogue.masters import store
lazy from hooked.catalogue.models import Licence
lazy from hooked.game import joining, playing
lazy from hooked.game.models import Player
lazy from hooked.game.sittings import hash_token
lazy from hooked.operations.backups import back_up
lazy from hooked.research.export import export_study
lazy from tests.hooked.arranging import count_all
lazy from tests.hooked.catalogue.songs import make_song
lazy from tests.hooked.game.players import Phone, open_experiment


def small_song(number, licence, scratch):
    """One note in sixteen sounds, so that a minute takes a few kB."""
    song = make_song(f'Song {number}, "ü" 歌', sections=2, licence=licence, year=1990 + number)
    master, path = song.masters.get(), scratch / "song.opus"
    notes = melody(master.duration_s, seed=number).reshape(-1, RATE // 4)
    notes[np.arange(len(notes)) % 16 > 0] = 0
    with av.open(path, "w") as file:
        stream = file.add_stream(
            "libopus", RATE, {"b": "6000", "frame_duration": "120", "dtx": "1"}, layout="mono"
        )
        frame = av.AudioFrame.from_ndarray(notes.reshape(1, -1).astype(np.float32), "flt", "mono")
        frame.rate, frame.pts = RATE, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    default_storage.delete(master.file.name)
    key = hashlib.sha256(path.read_bytes()).hexdigest()
    store(f"masters/{key}.opus", path.read_bytes())
    song.masters.update(key=key, file=f"masters/{key}.opus")
    return song


def play(phone, steps):
    for number in range(steps):
        match phone.step["kind"]:
            case "questionnaire":
                phone.send(f"questionnaires/{phone.step['id']}", answers={"age": 30})
            case "prediction":
                phone.send(f"predictions/{phone.step['id']}", chosen=number % 2)
            case _:
                rt_s = 1 + number / 7
                (phone.win, phone.lose, lambda rt_s: phone.recognise("no", rt_s))[number % 3](rt_s)


def fill(scratch):
    licence = Licence.objects.create(holder="Nobody", expires_on=datetime.date(2999, 12, 31))
    songs = [small_song(number, licence, scratch) for number in range(3)]
    levels = [{"factor": "mute", "name": f"s{n}", "parameters": f"mute_s={n}"} for n in (2, 4)]
    consent = 'Two lines,\r\nwith "quotes", a \\N and\n\\.\na tab\t.'
    experiment = open_experiment(songs, slug=SLUG, levels=levels, consent=consent, prediction_every=4)
    experiment.questionnaire, experiment.questionnaire_after = True, 3
    experiment.save()
    experiment.researchers.add(User.objects.create_user("researcher"))
    clock = SimpleNamespace(now=1.8e9, time=lambda: clock.now)
    with patch.object(playing, "time", clock), patch.object(joining, "time", clock):
        phones = [Phone(SLUG, clock=clock, participant_id=name) for name in (PARTICIPANT, "", "", "")]
        for phone in phones:
            play(phone, 9)
    phones[-1].client.delete("/api/me")
    Player.objects.filter(participant_id=PARTICIPANT).update(token_hash=hash_token(TOKEN))
    experiment.refresh_from_db()
    experiment.prediction_every, experiment.questionnaire = 0, False  # From here on, there are only trials.
    experiment.save()
    count_all()


def main():
    folder = Path(__file__).parent / version("hooked")
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOOKED_HOME"] = home
        for name in ("DATABASE_URL", "REDIS_URL", "HOOKED_S3_URL"):
            os.environ.pop(name, None)
        start()
        fill(Path(home))
        back_up(folder / "backup")
        export_study(SLUG, folder / "study")
        sections = folder / "study" / "sections.csv"
        sections.write_bytes(sections.read_bytes().replace(os.fsencode(Path(home).resolve()), b"../backup"))


if __name__ == "__main__":
    main()
