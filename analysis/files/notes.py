"""Reading transcriptions: the tracks of a MIDI file or a table of notes, and which is melody and bass."""

import re
from collections import defaultdict, deque
from io import BytesIO
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import mido

from analysis.files.errors import InputError
from analysis.files.sections import LATEST_START_S
from analysis.files.tables import Column, read_table, refuse_rows

type Voice = Literal["melody", "bass"]

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".smf")
LARGEST_MIDI_BYTES = 5_000_000  # A song takes about 50,000.
# mido takes such a run for one number of any length, at a cost that grows with its square.
ENDLESS_NUMBER = re.compile(rb"(?<![\x80-\xff])[\x80-\xff]{2000}")
LATEST_TICK = 2**40
DRUM_CHANNEL = 10
USUAL_TEMPO = 500_000  # microseconds a quarter note
NO_TRACK = "absent"
NAMES = frozendict(
    melody=re.compile(r"(?!.*(back|harmon|guitar))(.*\b)?(melod|vocal|voice|vox|soprano|lead$)"),
    bass=re.compile(r"(?!.*(drum|clarinet))(.*\b)?bass([eo]|line)?\b"),
)
COLUMNS = (
    Column("start_s", "seconds", required=True, filled=True, aliases=("start", "onset", "onset_s")),
    Column("end_s", "seconds", aliases=("end", "offset", "offset_s")),
    Column("duration_s", "seconds", aliases=("duration",)),
    Column("midi", "number", required=True, filled=True, aliases=("pitch", "midi_pitch")),
    Column("track", aliases=("voice", "part", "annotator")),
)


class Track(NamedTuple):
    """`notes` has a row of start_s, end_s and MIDI pitch for each. `number` counts tracks from 1."""

    name: str
    number: int
    channel: int | None
    notes: NDArray[np.float64]

    def __str__(self) -> str:
        channel = f" on channel {self.channel}" if self.channel else ""
        return f"{self.number}{f' “{self.name[:40]}”' if self.name else ''}{channel}"


def read_tracks(path: Path) -> list[Track]:
    """The tracks that have pitched notes. Each channel of a MIDI track is a track here."""
    tracks = _read_midi(path) if path.suffix.lower() in MIDI_SUFFIXES else _read_note_table(path)
    if not tracks:
        raise InputError(f"{path}: there are no pitched notes in it")
    return tracks


def choose_track(tracks: list[Track], voice: Voice, wanted: str, *, path: Path, alone: Voice) -> Track | None:
    """The track that is `wanted` by name, by number or as `channel N`; else the one named like the voice.

    A file's only track is the voice `alone`, unless its name says otherwise. A bass need not be there.
    """
    wanted = wanted.strip().casefold()
    if wanted == NO_TRACK:
        return None
    if wanted:
        found = [track for track in tracks if track.name.casefold() == wanted] or [
            track
            for track in tracks
            if wanted.removesuffix(".0") in (str(track.number), f"channel {track.channel}")
        ]
    elif len(tracks) == 1 and not any(_is_named(tracks[0], each) for each in NAMES):
        return tracks[0] if voice == alone else None
    else:
        found = [track for track in tracks if _is_named(track, voice)]
        if not found and (voice != alone or len(tracks) == 1):
            return None
    if len(found) != 1:
        cause = (
            f"{len(found) or 'no'} tracks match “{wanted}”"
            if wanted
            else f"it is not clear which is the {voice}"
        )
        raise InputError(f"{path}: {cause}; in {voice}_track, name one of {listed_tracks(tracks)}")
    return found[0]


def listed_tracks(tracks: list[Track]) -> str:
    return "; ".join(map(str, tracks[:16]))


def _is_named(track: Track, voice: str) -> bool:
    return bool(NAMES[voice].match(track.name.casefold().replace("_", " ").replace("é", "e")))


def _read_note_table(path: Path) -> list[Track]:
    table = read_table(path, COLUMNS)
    if "end_s" not in table and "duration_s" not in table:
        raise InputError(f"{path}: it needs a column end_s or duration_s")
    start_s, end_s, duration_s, midi = (
        table[name].to_numpy(float) if name in table else np.full(len(table), np.nan)
        for name in ("start_s", "end_s", "duration_s", "midi")
    )
    end_s = np.where(np.isnan(end_s), start_s + duration_s, end_s)
    faults = {
        "the note has no end": np.isnan(end_s),
        "the note ends before it starts": end_s < start_s,
        "the note ends after four hours; give seconds, not milliseconds": end_s > LATEST_START_S,
        "midi must be a note number from 0 to 127, not hertz": (midi < 0) | (midi > 127),
    }
    refuse_rows(path, table, faults)
    notes, rows = np.column_stack([start_s, end_s, midi]), defaultdict(list)
    for row, name in enumerate(table["track"].fillna("").tolist() if "track" in table else [""] * len(table)):
        rows[name.strip()].append(row)
    return [Track(name, number, None, notes[rows[name]]) for number, name in enumerate(rows, start=1)]


def _read_midi(path: Path) -> list[Track]:
    try:
        if path.stat().st_size > LARGEST_MIDI_BYTES:
            raise OSError(0, f"over {LARGEST_MIDI_BYTES // 10**6} MB, which is too large for one song's MIDI")
        if ENDLESS_NUMBER.search(content := path.read_bytes()):
            raise ValueError("a number never ends")
        file = mido.MidiFile(file=BytesIO(content), clip=True)
        if any(message.time > LATEST_TICK for track in file.tracks for message in track):
            raise ValueError("a time is out of range")
    except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
        cause = getattr(error, "strerror", None) or f"damaged, or not MIDI ({str(error) or 'it ends early'})"
        raise InputError(f"{path}: {cause}") from None
    if file.type == 2 or file.ticks_per_beat <= 0:
        raise InputError(f"{path}: its tracks share no beat (type 2, or SMPTE time); save it as type 0 or 1")
    tempi: list[tuple[int, int]] = []
    in_ticks = [_pair_notes(track, tempi) for track in file.tracks]
    ticks, tempo = np.array([(0, USUAL_TEMPO), *sorted(tempi, key=lambda change: change[0])], float).T
    tick_s = tempo / 1e6 / file.ticks_per_beat
    changes_s = np.r_[0, np.cumsum(np.diff(ticks) * tick_s[:-1])]
    tracks = []
    for number, (track, channels) in enumerate(zip(file.tracks, in_ticks, strict=True), start=1):
        for channel, rows in sorted(channels.items()):
            notes = np.array(rows, float)
            change = np.searchsorted(ticks, notes[:, :2], side="right") - 1
            notes[:, :2] = changes_s[change] + (notes[:, :2] - ticks[change]) * tick_s[change]
            if channel != DRUM_CHANNEL:
                tracks.append(Track(track.name.strip("\0 "), number, channel, notes))
    return tracks


def _pair_notes(track: Any, tempi: list[tuple[int, int]]) -> dict[int, list[list[int]]]:
    """By channel from 1: start and end in ticks, and pitch. Changes of tempo are added to `tempi`."""
    notes = defaultdict(list)
    sounding: defaultdict[tuple[int, int], deque[list[int]]] = defaultdict(deque)
    tick = 0
    for message in track:
        tick += message.time
        if message.type == "set_tempo":
            tempi.append((tick, message.tempo))
        elif message.type == "note_on" and message.velocity:
            notes[message.channel + 1].append(note := [tick, tick, message.note])
            sounding[message.channel, message.note].append(note)
        elif message.type in ("note_on", "note_off") and (held := sounding[message.channel, message.note]):
            held.popleft()[1] = tick
    for held in sounding.values():
        for note in held:
            note[1] = tick  # A note that is never released lasts to the end of its track.
    return notes
