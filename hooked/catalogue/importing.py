"""Adding audio to the catalogue. A file is known by its content, so importing it again changes nothing."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from unicodedata import normalize

from django.db import transaction
from django.utils.text import slugify

from analysis.audio.decode import find_audio
from analysis.files.cache import content_key
from analysis.files.errors import BatchError, InputError
from analysis.files.parallel import Workers, map_files
from analysis.files.progress import track
from analysis.studies.covers.duplicates import Duplicate
from hooked.catalogue.boundaries import set_sections, unused_name
from hooked.catalogue.duplicates import duplicates_of, keep_signature
from hooked.catalogue.entries import PLAYLIST_SUFFIXES, Entry
from hooked.catalogue.masters import local_path, store
from hooked.catalogue.measuring import Measured, measure
from hooked.catalogue.models import Licence, Master, Outline, Section, Song
lazy from hooked.catalogue.playlists import Finder, among, read_playlist

# Loud enough for a phone's speaker, yet few recordings have to stay below it for their peaks' sake.
TARGET_LUFS = -18
CEILING_DB = -1.5  # resampling and the codec overshoot a little


@dataclass
class Imported:
    songs: list[Song] = field(default_factory=list)  # all that the files hold, new or not
    added: list[Song] = field(default_factory=list)
    resectioned: list[Song] = field(default_factory=list)  # known ones, to which a playlist gave others
    repeated: int = 0  # files that are copies of another in the batch
    duplicates: list[Duplicate[Song]] = field(default_factory=list)  # other songs that the new audio is like
    failed: list[InputError] = field(default_factory=list)

    def raise_failures(self) -> None:
        if self.failed:
            raise BatchError(self.failed)


def find_entries(path: Path, audio: Path | None = None) -> tuple[list[Entry], list[InputError]]:
    """What a folder, an audio file or a playlist holds, and the playlist's rows that have no audio."""
    if not (path.suffix.lower() in PLAYLIST_SUFFIXES and path.is_file()):
        return [Entry(file) for file in find_audio([path])], []
    folder = audio or path.parent
    loose = among((str(file.relative_to(folder)), file) for file in (find_audio([audio]) if audio else []))

    def find(name: str) -> Path:
        # Windows writes backslashes, and macOS takes accents apart in the names of files.
        slashed = name.replace("\\", "/")
        spellings = (folder / text for text in (name, normalize("NFC", slashed), normalize("NFD", slashed)))
        return next((file for file in spellings if file.is_file()), None) or loose(name)

    return read_playlist(path, find)


def in_catalogue() -> Finder:
    """Finds audio that is already imported, by the name it came with or was exported under."""
    masters = list(Master.objects.all())
    names = [(name, Path(str(m.file))) for m in masters for name in (m.source_name, Path(str(m.file)).name)]
    find = among(names)
    return lambda name: local_path(Master(file=str(find(name))))


def import_entries(
    entries: Sequence[Entry],
    *,
    workers: Workers = Workers(),
    licence: Licence | None = None,
    synthesised: bool = False,
) -> Imported:
    """Add the entries' audio. Each song is added whole or not at all, and a bad file stops no other."""
    imported = Imported()
    by_key = _distinct(entries, imported)
    known = set(Master.objects.values_list("key", flat=True))
    new = [entry for key, entry in by_key.items() if key not in known]
    batch = map_files(measure, new, workers=workers, label="Analysing songs")
    imported.failed += batch.failed
    measured = {result.key: result for _, result in batch.done}

    by_song = defaultdict(list)
    for key, entry in by_key.items():
        if key in known or key in measured:
            try:
                settled = _settled(entry, (measured.get(key) or Master.objects.filter(key=key)[0]).duration_s)
                by_song[_song_key(settled, key, measured.get(key))].append((settled, key))
            except InputError as error:
                imported.failed.append(error)
    for song_key, files in track(by_song.items(), "Storing songs"):
        for entry, key in files:
            if key in measured:
                with entry.path.open("rb") as content:
                    store(_stored_name(entry, key), content)
        with transaction.atomic():
            before = _section_ids(song_key)
            song = _save_song(song_key, files, measured, licence, synthesised)
            imported.resectioned += [song] if before - _section_ids(song_key) else []
        imported.songs.append(song)
        imported.added += [] if before else [song]
    imported.duplicates = duplicates_of(by_key.keys(), workers=workers)
    return imported


def _section_ids(song_key: str) -> set[int]:
    return set(Section.objects.current().filter(song__key=song_key).values_list("pk", flat=True))


def _distinct(entries: Sequence[Entry], imported: Imported) -> dict[str, Entry]:
    """The first entry for each content. A copy is harmless, unless a playlist takes it for other audio."""
    by_key: dict[str, Entry] = {}
    for entry in track(entries, "Reading files"):
        try:
            first = by_key.setdefault(content_key(entry.path), entry)
            if first is not entry and entry.place:
                raise InputError(f"{entry.place}: {entry.path.name}: it is a copy of {first.path.name}")
            imported.repeated += first is not entry
        except InputError as error:
            imported.failed.append(error)
    return by_key


def level(masters: Sequence[Master], earlier_db: float | None = None) -> float:
    """The one gain in dB that brings a song to TARGET_LUFS, or as near as its peak allows.

    A song that has been levelled keeps its `earlier_db`, unless a new clip of it would then be too loud.
    """
    energy = sum(master.duration_s * 10 ** (master.loudness_lufs / 10) for master in masters)
    loudness_lufs = 10 * math.log10(energy / sum(master.duration_s for master in masters))
    headroom_db = CEILING_DB - 20 * math.log10(max(master.peak for master in masters))
    if earlier_db is not None and earlier_db <= headroom_db:
        return earlier_db
    return math.floor(100 * min(TARGET_LUFS - loudness_lufs, headroom_db)) / 100


def _settled(entry: Entry, duration_s: float) -> Entry:
    """The entry, now that the length of its audio is known."""
    if entry.whole_from_s is not None and duration_s >= entry.whole_from_s:
        entry = replace(
            entry, spans=(replace(entry.spans[0], start_s=entry.position_s or 0),), position_s=None
        )
    for span in entry.spans:
        if round(span.start_s, 3) >= round(duration_s, 3):
            cause = f"a section starts at {span.start_s:g} s, but the audio lasts {duration_s:.1f} s"
            raise InputError(f"{span.place}: {entry.path.name}: {cause}")
    return entry


def _song_key(entry: Entry, key: str, measured: Measured | None) -> str:
    if master := _same_master(entry, key, measured):
        return master.song.key
    return key if entry.position_s is None else hashlib.sha256(entry.song.encode()).hexdigest()


def _same_master(entry: Entry, key: str, measured: Measured | None) -> Master | None:
    """The master with this content, or the one with this name and sound, whose tags were since edited."""
    masters = Master.objects.select_related("song")
    if measured and (
        same := masters.filter(source_name=_source_name(entry), outline__sketch=measured.sketch)
    ):
        return same[0]
    return masters.filter(key=key).first()


def _save_song(
    song_key: str,
    files: Sequence[tuple[Entry, str]],
    measured: dict[str, Measured],
    licence: Licence | None,
    synthesised: bool,
) -> Song:
    details: dict[str, object] = {name: value for entry, _ in files for name, value in entry.details.items()}
    if licence:
        if licence.pk is None:
            licence.save()
        details["licence"] = licence
    song = Song.objects.filter(key=song_key).first()
    is_new = song is None
    if song is None:
        tags = measured[files[0][1]].tags
        details = {"title": tags.title[:300], "artist": tags.artist[:300], "year": tags.year} | details
        song = Song(key=song_key, synthesised=synthesised, **details)
        stem = slugify(f"{song.artist} {song.title}", allow_unicode=True)[:80] or "song"
        song.name = unused_name(stem, lambda name: Song.objects.filter(name=name).exists())
        song.save()
    for entry, key in files:
        if master := _same_master(entry, key, measured.get(key)):
            if entry.spans:
                set_sections(master, entry.spans)
        else:
            master = _add_master(song, entry, measured[key])
            set_sections(master, entry.spans or measured[key].spans)
    details["gain_db"] = level(list(song.masters.all()), None if is_new else song.gain_db)
    if changed := [name for name, value in details.items() if getattr(song, name) != value]:
        for name in changed:
            setattr(song, name, details[name])
        song.save(update_fields=changed)
    return song


def _add_master(song: Song, entry: Entry, measured: Measured) -> Master:
    master = song.masters.create(
        key=measured.key,
        file=_stored_name(entry, measured.key),
        source_name=_source_name(entry),
        precut=entry.position_s is not None,
        position_s=entry.position_s or 0,
        duration_s=measured.duration_s,
        loudness_lufs=measured.loudness_lufs,
        peak=measured.peak,
    )
    Outline.objects.create(master=master, sketch=measured.sketch)
    if measured.signature:
        keep_signature(master, measured.signature)
    return master


def _stored_name(entry: Entry, key: str) -> str:
    return f"masters/{key}.{slugify(entry.path.suffix)[:8] or 'audio'}"


def _source_name(entry: Entry) -> str:
    return entry.path.name.encode(errors="replace").decode()
