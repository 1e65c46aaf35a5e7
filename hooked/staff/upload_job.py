"""Uploaded files wait in the private storage, where a worker on any host can import them."""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from django.core.files.storage import default_storage

from analysis.files.errors import InputError
from hooked.catalogue.entries import PLAYLIST_SUFFIXES, Entry
from hooked.catalogue.masters import fetch, forget
from hooked.catalogue.models import Licence
from hooked.experiments.import_command import summarise
from hooked.experiments.models import Experiment
from hooked.experiments.operations import add_songs
from hooked.jobs.models import Job
from hooked.jobs.running import afterwards
lazy from hooked.catalogue.importing import import_entries, in_catalogue
lazy from hooked.catalogue.playlists import among, read_playlist

BATCH = r"\d{10}-[0-9a-f]{16}"
ABANDONED_AFTER_S = 24 * 3600
LONGEST_NAME_BYTES = 200


def new_batch() -> str:
    return f"{int(time.time())}-{secrets.token_hex(8)}"


def printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))


def stored_name(batch: str, place: int, name: str) -> str:
    """Where a batch's file waits. It keeps its own name, as that gives an untagged song its title."""
    own = PurePosixPath(printable(name).replace("\\", "/"))
    stem = own.stem.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore").lstrip(".") or "file"
    return f"uploads/{batch}/{place}/{stem}{own.suffix[:8]}"


def is_playlist(name: str) -> bool:
    return name.lower().endswith(PLAYLIST_SUFFIXES)


def import_upload(
    experiment_id: int, batch: str, names: dict[str, str], licence_id: int | None
) -> dict[str, object]:
    """Import a batch, whose `names` are the paths that the files had on the sender's computer."""
    afterwards(lambda: _discard(batch))
    files = [(name, fetch(stored_name(batch, int(place), name))) for place, name in names.items()]

    def as_sent(error: Exception) -> str:
        text = str(error)
        for name, path in files:
            text = text.replace(str(path), name)
        return text

    try:
        if not (experiment := Experiment.objects.filter(pk=experiment_id).first()):
            raise InputError("The experiment has been deleted, so nothing was imported.")
        entries, missing = _entries(files)
        imported = import_entries(entries, licence=Licence.objects.filter(pk=licence_id or 0).first())
        if imported.songs:
            add_songs(experiment.slug, imported.songs)
        summary = summarise(imported, experiment)
    except InputError as error:
        raise InputError(as_sent(error)) from None
    _discard_abandoned()
    return {"summary": summary, "failed": [as_sent(error) for error in missing + imported.failed]}


def _entries(files: Sequence[tuple[str, Path]]) -> tuple[list[Entry], list[InputError]]:
    """A playlist names the files sent with it or, sent alone, those in the catalogue; never others here."""
    audio = [(name, path) for name, path in files if not is_playlist(name)]
    playlist = next((path for name, path in files if is_playlist(name)), None)
    if playlist is None:
        return [Entry(path) for _, path in audio], []
    # A folder's own name on the sender's computer need not be the playlist's name for it.
    within = [(name.partition("/")[2] or name, path) for name, path in audio]
    entries, missing = read_playlist(playlist, among(within) if audio else in_catalogue())
    named = {entry.path for entry in entries}
    unnamed = [path for _, path in audio if path not in named]
    return entries, missing + [InputError(f"{path}: the playlist does not name it") for path in unnamed]


def _discard(batch: str) -> None:
    forget(f"uploads/{batch}")


def _discard_abandoned() -> None:
    """Remove what browsers sent and then never asked to have imported."""
    wanted = set(Job.objects.unfinished().values_list("arguments__batch", flat=True))
    with suppress(FileNotFoundError):
        for batch in set(default_storage.listdir("uploads")[0]) - wanted:
            if int(batch[:10]) < time.time() - ABANDONED_AFTER_S:
                _discard(batch)
