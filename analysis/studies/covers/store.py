"""The index on disk: a folder with `index.json`, and a NumPy archive for each batch of songs.

A batch is written whole or not at all and never changed, so an interruption loses no earlier one. Where two
batches name one song, the later holds.
"""

import json
import secrets
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
lazy from filelock import FileLock, Timeout

from analysis.audio.decode import find_audio
from analysis.files.cache import content_key
from analysis.files.damage import DAMAGE
from analysis.files.errors import InputError
from analysis.files.output import whole_file
from analysis.files.parallel import Workers, map_files
from analysis.files.progress import track
from analysis.studies.covers.signature import VERSION, Signature

HEADER, FORMAT = "index.json", "hooked-covers"
# Small at first, so that a search can soon begin; then large, as each batch starts the workers anew.
FIRST_BATCH, LARGEST_BATCH = 32, 512


class Entry(NamedTuple):
    file: str
    key: str  # of the file's content
    signature: Signature


@dataclass
class Indexed:
    added: int = 0
    known: int = 0
    total: int = 0
    failed: list[InputError] = field(default_factory=list)


def read_index(folder: Path) -> dict[str, Entry]:
    if entries := _read_entries(folder):
        return entries
    raise InputError(f"{folder}: the index is empty; add songs with `hooked covers index`")


def write_batch(folder: Path, entries: Mapping[str, Entry]) -> None:
    signatures = [entry.signature for entry in entries.values()]
    with whole_file(folder / f"songs-{time.time_ns():020}-{secrets.token_hex(4)}.npz") as scratch:
        np.savez(
            scratch,
            song=list(entries),
            path=[entry.file for entry in entries.values()],
            key=[entry.key for entry in entries.values()],
            fingerprint=[signature.fingerprint for signature in signatures],
            frames=[len(signature.progression) for signature in signatures],
            progression=np.concatenate([signature.progression for signature in signatures]),
        )


def start_index(folder: Path) -> None:
    """Make an empty index, unless there is one."""
    if (folder / HEADER).exists():
        return
    if folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder}: this is not an index; name one, or a new folder")
    with whole_file(folder / HEADER) as scratch:
        scratch.write_text(json.dumps({"format": FORMAT, "version": VERSION}) + "\n")


def add_to_index(folder: Path, paths: Iterable[Path], *, workers: Workers = Workers()) -> Indexed:
    """Add audio files, or those in folders. A file that has changed or moved keeps its song's name."""
    files = list(dict.fromkeys(map(place_of, find_audio(paths))))
    start_index(folder)
    try:
        with FileLock(folder / ".lock", blocking=False):
            return _add(folder, files, workers)
    except Timeout:
        raise InputError(f"{folder}: another command is adding to this index; wait until it ends") from None


def _add(folder: Path, files: Sequence[Path], workers: Workers) -> Indexed:
    entries, result = _read_entries(folder), Indexed()
    by_file = {entry.file: song for song, entry in entries.items()}
    gone = defaultdict(list)
    for name, entry in entries.items():
        if not Path(entry.file).exists():
            gone[entry.key].append(name)
    moved, new, taken = {}, {}, {song.casefold() for song in entries}
    for file in track(files, "Reading files"):
        try:
            key, song = content_key(file), by_file.get(str(file))
        except InputError as error:
            result.failed.append(error)
            continue
        if song is None and gone[key]:
            song = min(gone[key], key=lambda name: Path(entries[name].file).name != file.name)
            gone[key].remove(song)
            entries[song] = moved[song] = entries[song]._replace(file=str(file))
        if song is not None and entries[song].key == key:
            result.known += 1
        else:
            new[file] = song or unused_name(file, taken), key
    if moved:
        write_batch(folder, moved)
    for part in _batches(list(new)):
        label = f"Indexing ({result.added + len(result.failed)} of {len(new)} done)"
        batch = map_files(Signature.of, part, workers=workers, label=label)
        if done := {
            new[file][0]: Entry(str(file), new[file][1], signature) for file, signature in batch.done
        }:
            write_batch(folder, done)
        entries |= done
        result.added += len(done)
        result.failed += batch.failed
    result.total = len(entries)
    return result


def place_of(file: Path) -> Path:
    """One spelling, from wherever its folder is reached. A link to a file keeps its own name."""
    return file.parent.resolve() / file.name


def unused_name(file: Path, taken: set[str]) -> str:
    """The file's name without its suffix, numbered if that is taken in any case. It is added to `taken`."""
    name = stem = file.stem.encode(errors="replace").decode().strip() or "song"
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem} ({number})"
    taken.add(name.casefold())
    return name


def _batches(files: Sequence[Path]) -> Iterable[Sequence[Path]]:
    size = FIRST_BATCH
    while files:
        yield files[:size]
        files, size = files[size:], min(2 * size, LARGEST_BATCH)


def _read_entries(folder: Path) -> dict[str, Entry]:
    try:
        header = json.loads((folder / HEADER).read_bytes())
    except FileNotFoundError, NotADirectoryError:
        cause = (
            f"this is not an index, as it has no {HEADER}" if any(folder.glob("*")) else "the index is empty"
        )
        cause = "this is a file, and an index is a folder" if folder.is_file() else cause
        raise InputError(f"{folder}: {cause}; make one with `hooked covers index`") from None
    except ValueError:
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f"{folder / HEADER}: this is not the header of an index of songs")
    if header.get("version") != VERSION:
        raise InputError(
            f"{folder}: this index has version {header.get('version')}, "
            f"and this Hooked reads version {VERSION}; index the songs again in a new folder"
        )
    return {song: entry for path in sorted(folder.glob("songs-*.npz")) for song, entry in _read_batch(path)}


def _read_batch(path: Path) -> list[tuple[str, Entry]]:
    try:
        with path.open("rb") as file, np.load(file) as batch:
            progressions = np.split(batch["progression"], np.cumsum(batch["frames"])[:-1])
            signatures = map(Signature, batch["fingerprint"], progressions, strict=True)
            entries = map(Entry, batch["path"].tolist(), batch["key"].tolist(), signatures, strict=True)
            return list(zip(batch["song"].tolist(), entries, strict=True))
    except DAMAGE:
        raise InputError(f"{path}: this part of the index is damaged; delete it and index again") from None
