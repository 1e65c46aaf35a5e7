"""What the browser tests do to the site's database. These functions run through `Site.call`."""

import itertools
import os

lazy from django.apps import apps

lazy from hooked import home
lazy from hooked.experiments.operations import add_songs, preview_url
lazy from tests.hooked.arranging import set_parameters
lazy from tests.hooked.catalogue.songs import RATE, ROOM_S, SECTION_S, make_song, melody

_numbers = itertools.count(1)
_songs = []
# A short mute, time to answer on a busy machine, and none of the steps that an experiment may switch on.
QUICK = {"r_max_s": 14, "mute_s": 0.5, "v_max_s": 14, "status": "open", "contact": "lab@example.org"}


def start(env):
    os.environ.clear()
    os.environ.update(env)
    home.start()


def make_experiment(*, songs=6, song_fields=None, factor_levels=(), questions=(), **parameters):
    """`song_fields`, one dict a song, makes songs of its own; otherwise experiments share theirs."""
    if song_fields:
        chosen = [make_song(**fields) for fields in song_fields]
    else:
        _songs.extend(make_song() for _ in range(songs - len(_songs)))
        chosen = _songs[:songs]
    slug = f"study-{next(_numbers)}"
    experiment = add_songs(slug, chosen)
    for level in factor_levels:
        experiment.factor_levels.create(**level)
    for question in questions:
        experiment.questions.create(**question)
    set_parameters(slug, QUICK | parameters)
    return slug


def song_samples():
    """The audio that all these songs share, and its rate."""
    return melody(2 * SECTION_S + ROOM_S), RATE


def change(slug, **parameters):
    set_parameters(slug, parameters)


def license_songs(slug, **fields):
    licence = apps.get_model("catalogue.Licence").objects.create(**fields)
    for song in _experiment(slug).songs.all():
        song.licence = licence
        song.save()


def add_leaders(slug, scores):
    for nickname, score in scores.items():
        _experiment(slug).players.create(nickname=nickname, score=score)


def preview_address(slug):
    return preview_url(_experiment(slug))


def stored(model, slug):
    """The rows of a model of the game, as dicts, oldest first."""
    rows = apps.get_model("game", model).objects.order_by("pk")
    if model == "Trial":
        fields = [field.attname for field in rows.model._meta.fields]
        return list(rows.filter(experiment__slug=slug).values(*fields, "section__start_s"))
    if model == "Player":
        return list(rows.filter(experiment__slug=slug).values())
    return list(rows.filter(player__experiment__slug=slug).values())


def _experiment(slug):
    return apps.get_model("experiments.Experiment").objects.get(slug=slug)
