"""A study's sections.csv, and the features.csv that stands in for its audio."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unicodedata import normalize

from django.db.models import Q, QuerySet
lazy import pandas as pd

from analysis.files.cells import as_text
from analysis.files.errors import InputError
from analysis.files.progress import warn
from hooked.catalogue.masters import local_path
from hooked.catalogue.models import Master, Section
from hooked.experiments.models import Experiment
from hooked.experiments.playable import fates_of
from hooked.game.models import UNCOUNTED, Prediction, Trial
from hooked.jobs.models import Job, enqueue
from hooked.research.models import Features
from hooked.research.spelling import Batch
lazy from analysis.features.hook import describe_sections
lazy from analysis.files.notes import MIDI_SUFFIXES
lazy from analysis.files.parallel import Workers
lazy from analysis.files.tables import write_table


def study_sections(experiment: Experiment, heard: Collection[int] = ()) -> list[Section]:
    """Every section of the experiment's songs and of those `heard`. A replaced one only if it was heard."""
    songs, ids = _in_study(experiment, heard)
    sections = [section for section in Section.objects.filter(songs) if section.pk in ids]
    masters = Master.objects.filter(songs).select_related("song").in_bulk()
    for section in sections:
        section.master = masters[section.master_id]
        section.song = section.master.song
    return sections


def _in_study(experiment: Experiment, heard: Collection[int]) -> tuple[Q, set[int]]:
    """A filter for the songs of `study_sections`, and the sections' ids."""
    heard_songs = {song for pk, song in Section.objects.values_list("pk", "song").order_by() if pk in heard}
    songs = Q(song__in=experiment.songs.values("pk")) | Q(song__in=heard_songs)
    rows = Section.objects.filter(songs).values_list("pk", "retired").order_by()
    return songs, {pk for pk, retired in rows if not retired or pk in heard}


def sections_batch(
    experiment: Experiment, sections: Sequence[Section], heard: Collection[int], *, with_files: bool
) -> Batch:
    reasons = {fate.section_id: fate.why_not for fate in fates_of(experiment)} | dict.fromkeys(heard, "")
    return _audio(sections, with_files=with_files) | {
        "end_s": [section.end_s for section in sections],
        "position_s": [section.position_s for section in sections],
        "label": [section.label for section in sections],
        "title": [section.song.title for section in sections],
        "artist": [section.song.artist for section in sections],
        "year": [section.song.year for section in sections],
        "not_dealt": [reasons.get(section.pk, "its song has left the experiment") for section in sections],
        "synthesised": [section.song.synthesised for section in sections],
    }


def find_transcriptions(folder: Path, sections: Sequence[Section]) -> list[str]:
    """For each section, the file named after its song, or after its title if no other song has that."""
    files = {
        normalize("NFC", file.stem).casefold(): str(file)
        for file in sorted(folder.absolute().iterdir())
        if file.suffix.lower() in (*MIDI_SUFFIXES, ".csv")
    }
    songs = {section.song.name: normalize("NFC", section.song.title).casefold() for section in sections}
    titles = Counter(songs.values())
    found = {
        name: files.get(name.casefold()) or (files.get(title, "") if titles[title] == 1 else "")
        for name, title in songs.items()
    }
    if not any(found.values()):
        raise InputError(f"{folder}: no MIDI or CSV file here has the name or the title of a song")
    return [found[section.song.name] for section in sections]


def _audio(sections: Sequence[Section], *, with_files: bool = True) -> Batch:
    masters = {section.master_id: section.master for section in sections}
    files = {pk: str(local_path(master)) if with_files else "" for pk, master in masters.items()}
    return {
        "song": [section.song.name for section in sections],
        "section": [section.name for section in sections],
        "file": [files[section.master_id] for section in sections],
        "start_s": [section.start_s for section in sections],
        "gain_db": [section.song.gain_db for section in sections],
    }


def _current_features(experiment: Experiment) -> QuerySet[Features]:
    return Features.objects.filter(experiment=experiment, software=version("hooked"))


def stored_features(experiment: Experiment, sections: Sequence[Section]) -> str | None:
    """The text of features.csv, if this version of Hooked has computed it for all of these sections."""
    stored = _current_features(experiment).first()
    names = {section.pk: section.name for section in sections}
    if stored is None or not names.keys() <= set(stored.sections):
        return None
    if len(names) == len(stored.sections):
        return stored.table
    # A section that has left the study unheard must leave the corpus that the others are compared with.
    if not set(stored.sections) <= _whole_study(experiment):
        return None
    return _rows_of(stored.table, names.values())


def _whole_study(experiment: Experiment) -> set[int]:
    """The ids of the sections that any export of it can have."""
    return _in_study(experiment, _heard(experiment))[1]


def _heard(experiment: Experiment) -> set[int]:
    # What waits is read first, so that nothing is missed by being counted meanwhile.
    waiting = Trial.objects.filter(UNCOUNTED).values_list("experiment", "section")
    offers = Prediction.objects.filter(counted=False).values_list(
        "player__experiment", "section_a", "section_b"
    )
    heard = {pk for whose, *pks in (*waiting, *offers) if whose == experiment.pk for pk in pks}
    counted = experiment.totals.filter(measure__in=["section", "offered"], n__gt=0)
    return heard | set(map(int, counted.values_list("key", flat=True)))


def _rows_of(table: str, sections: Collection[str]) -> str:
    header, *rows = csv.reader(io.StringIO(table))
    written, at, kept = set(map(as_text, sections)), header.index("section"), io.StringIO()
    csv.writer(kept, lineterminator="\n").writerows([header, *(row for row in rows if row[at] in written)])
    return kept.getvalue()


def is_described(experiment: Experiment) -> bool:
    """Whether every download would have features.csv."""
    ids, described = (
        _whole_study(experiment),
        _current_features(experiment).values_list("sections", flat=True),
    )
    return not ids or ids == set(described.first() or ())


def compute_features(
    experiment: Experiment, sections: Sequence[Section], workers: Workers | None = None
) -> str:
    """The text of features.csv, which is also stored. It takes seconds a song, until the cache has it."""
    features, failures = describe_sections(pd.DataFrame(_audio(sections)), workers=workers or Workers())
    if features.empty:
        raise failures[0] if failures else InputError(f"{experiment}: it has no songs to describe")
    for failure in failures:
        warn(f"left out of features.csv: {failure}")
    with TemporaryDirectory() as folder:
        write_table(features, path := Path(folder, "features.csv"))
        table = path.read_text("utf-8")
    fields = {"sections": [section.pk for section in sections], "software": version("hooked"), "table": table}
    Features.objects.update_or_create(experiment_id=experiment.pk, defaults=fields)
    return table


def describe_later(experiment: Experiment, user_id: int | None) -> Job:
    """The job that computes the experiment's features: the one under way, or a new one."""
    features, _ = Features.objects.select_related("job").get_or_create(experiment_id=experiment.pk)
    if features.job is None or features.job.finished:
        title = f"Describe the audio of {experiment}"
        features.job = enqueue(describe, title=title, started_by_id=user_id, experiment_id=experiment.pk)
        features.save(update_fields=["job"])
    return features.job


def describe(experiment_id: int) -> dict[str, Any]:
    experiment = Experiment.objects.get(pk=experiment_id)
    sections = study_sections(experiment, _heard(experiment))
    compute_features(experiment, sections)
    return {"sections": len(sections)}
