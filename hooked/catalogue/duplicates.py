"""Which songs of the catalogue seem to be the same recording, or the same work."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import batched

import numpy as np

from analysis.features.fingerprint import Fingerprint
from analysis.features.progression import Progression
from analysis.files.parallel import Workers, map_files
from analysis.studies.covers.duplicates import Duplicate, find_duplicates
from analysis.studies.covers.signature import VERSION, Signature
from hooked.catalogue.masters import local_path
from hooked.catalogue.models import Harmony, Master, Song


@dataclass(frozen=True)
class _Stored:
    """Few songs are aligned, so a progression stays in the database until it is asked for."""

    row: Harmony

    @property
    def fingerprint(self) -> Fingerprint:
        return np.frombuffer(self.row.fingerprint, "<f2")

    @property
    def progression(self) -> Progression:
        return np.frombuffer(self.row.progression, np.int8).reshape(-1, 24)


def keep_signature(master: Master, signature: Signature) -> None:
    fingerprint, progression = signature.fingerprint.astype("<f2").tobytes(), signature.progression.tobytes()
    fields = {"version": VERSION, "fingerprint": fingerprint, "progression": progression}
    Harmony.objects.update_or_create(fields, master=master)


def duplicates_of(keys: Collection[str], *, workers: Workers = Workers()) -> list[Duplicate[Song]]:
    """The pairs of songs, nearest first, that these masters bring, once. The older is first."""
    waiting = Harmony.objects.filter(compared=False).values_list("pk", "master__key")
    if not (new := {pk for pk, key in waiting if key in keys}):
        return []
    _renew_outdated(workers)
    rows = Harmony.objects.filter(version=VERSION).select_related("master").defer("progression")
    stored = {row.master: _Stored(row) for row in rows.order_by("master__song_id", "pk")}
    pairs: dict[tuple[int, int], Duplicate[Song]] = {}
    for first, second, kind, distance in find_duplicates(stored, new={m for m in stored if m.pk in new}):
        # The pre-cut clips of one song may well be alike.
        if first.song_id != second.song_id:
            pairs.setdefault(
                (first.song_id, second.song_id), Duplicate(first.song, second.song, kind, distance)
            )
    for part in batched(new, 900, strict=False):
        Harmony.objects.filter(pk__in=part).update(compared=True)
    return list(pairs.values())


def _renew_outdated(workers: Workers) -> None:
    outdated = Master.objects.filter(harmony__version__lt=VERSION)
    if masters := {local_path(master): master for master in outdated}:
        for path, signature in map_files(Signature.of, masters, workers=workers, label="Renewing").done:
            keep_signature(masters[path], signature)
