"""The table of pitch and of tonality."""

import numpy as np

from analysis.audio.pitch_profile import PITCH_PROFILE
from analysis.audio.spectrum import LONG, MEDIUM, PEAKS
from analysis.audio.texture import PARTIAL_SHAPE, decibels
from analysis.features.style.table import FULL, PERIODIC, SPREAD, Family, entropy, over
from analysis.features.style.track import Array, Signal, Track
from analysis.features.symbolic.first_order import MAJOR, MINOR

NOTES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
DEGREES = ("tonic", "♭2", "2", "♭3", "3", "4", "♯4", "5", "♭6", "6", "♭7", "7")
INTERVALS = ("semitone", "tone", "minor third", "major third", "fourth or fifth", "tritone")
LEAPS = frozendict({"1": 1, "2": 2, "3–4": 3, "5–7": 5, "8 or more": 8})
CHORDS = frozendict(
    major=(0, 4, 7), minor=(0, 3, 7), suspended=(0, 5, 7), diminished=(0, 3, 6), fifth=(0, 7), unison=(0,)
)
CIRCLES = frozendict({"fifths": (7, 1), "minor thirds": (9, 1), "major thirds": (4, 0.5)})
NOTE_FRAMES = 4  # 93 ms: a pitch held for less is a slide
CHORD_S = 0.25


def _unit(rows: Array) -> Array:
    """Rows such that their products are correlations."""
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-9))


def _transposed(profiles: Array) -> Array:
    return _unit(np.array([np.roll(profile, step) for profile in profiles for step in range(12)]))


KEYS = _transposed(np.array([MAJOR, MINOR]))
TEMPLATES = _transposed(np.array([np.isin(range(12), notes) for notes in CHORDS.values()], float))
# Harte, Sandler and Gasser's (2006) six dimensions.
TONAL_SPACE = np.array(
    [
        radius * wave(np.arange(12) * step * np.pi / 6)
        for step, radius in CIRCLES.values()
        for wave in (np.sin, np.cos)
    ]
)


def _strengths(chroma: Array) -> Array:
    """The correlation of chroma (… × 12) with the 12 major and 12 minor keys."""
    return _unit(chroma) @ KEYS.T


def key_strengths(track: Track) -> Array:
    return _strengths(track.chroma.values.mean(axis=1))


def _mode(strengths: Array) -> Array:
    return np.asarray(strengths[..., :12].max(axis=-1) - strengths[..., 12:].max(axis=-1))


def _sharps(track: Track) -> int:
    minor, tonic = divmod(int(key_strengths(track).argmax()), 12)
    return (7 * (tonic + 3 * minor) + 5) % 12 - 5


def _section_keys(track: Track) -> Signal:
    """For each section: whether its key is another than the track's, that key's strength, and its mode."""
    sections = track.chroma.means(track.starts_s("sections"))
    strengths = _strengths(sections.values.T)
    away = strengths.argmax(axis=1) != key_strengths(track).argmax()
    return Signal.of(np.c_[away, strengths.max(axis=1), _mode(strengths)], sections.times_s)


def _degrees(track: Track, register: slice) -> Array:
    from_a = track.recording.bass_treble_chroma[:, register].mean(axis=0)
    return np.asarray(np.roll(from_a / (from_a.sum() + 1e-9), -(key_strengths(track).argmax() + 3) % 12))


def _tonal_centroid(chroma: Array) -> Array:
    return np.asarray(TONAL_SPACE @ (chroma / (chroma.sum(axis=0) + 1e-9)))


def _chords(track: Track) -> Signal:
    return track.chroma.means(np.arange(0, track.duration_s, CHORD_S))


def _harmonic_change(track: Track) -> Signal:
    chroma, times_s = _chords(track)
    centroid = _tonal_centroid(chroma)
    return Signal.of(np.linalg.norm(centroid[:, 2:] - centroid[:, :-2], axis=0), times_s[1:-1])


def _chord_fits(track: Track) -> Signal:
    chroma, times_s = _chords(track)
    fits = (_unit(chroma.T) @ TEMPLATES.T).reshape(len(times_s), len(CHORDS), 12)
    return Signal.of(fits.max(axis=2), times_s)


def _intervals(track: Track) -> Signal:
    chroma = _unit(track.chroma.values.T)
    together = [np.vecdot(chroma, np.roll(chroma, step, axis=1)) for step in range(1, 7)]
    return Signal.of(np.transpose(together), track.chroma.times_s)


def _melody(track: Track) -> Signal:
    melody = track.recording.melody
    return track.heard(np.where(melody.voiced, melody.pitch, np.nan), MEDIUM.frame_rate)


def _leaps(track: Track) -> Array:
    """The sizes of the steps between the melody's successive notes, in semitones."""
    pitch = np.rint(_melody(track).values[0] - track.recording.tuning_semitones)
    starts = np.flatnonzero(np.diff(pitch, prepend=np.nan))
    steps = np.abs(np.diff(pitch[starts[np.diff(starts, append=len(pitch)) >= NOTE_FRAMES]]))
    return np.asarray(steps[steps > 0])


def _leap_shares(track: Track) -> Array:
    counts = np.histogram(_leaps(track), [*LEAPS.values(), np.inf])[0]
    return np.asarray(counts / (counts.sum() or np.nan))


def _contour(track: Track) -> list[float]:
    (pitch,), times_s = _melody(track)
    if not len(pitch):
        return [np.nan] * 4
    energy, when = np.exp2(pitch / 6), times_s / track.duration_s
    return [
        when @ energy / energy.sum(),
        when[pitch.argmax()],
        when[pitch.argmin()],
        energy[pitch.argmax() :].sum() / energy.sum(),
    ]


def _salience(track: Track) -> Signal:
    return track.heard(2 * decibels(track.read(PITCH_PROFILE, "salience") + 1e-4), PEAKS.frame_rate)


def _partials(track: Track, name: str) -> Signal:
    return track.heard(track.read(PARTIAL_SHAPE, name), PEAKS.frame_rate)


def _focus(track: Track, register: slice) -> Signal:
    chroma = track.recording.bass_treble_chroma[:, register]
    return track.heard(np.where(chroma.any(axis=1), 1 - entropy(chroma), np.nan), LONG.frame_rate)


BASS, TREBLE = slice(0, 12), slice(12, 24)
# fmt: off
PITCH = (
    Family("Melody pitch", "MIDI", "How high the melody lies", _melody, over(bars=("sd", "change"))),
    Family("Melody confidence", "log odds", "How clearly a melody stands out",
           lambda t: t.heard(t.recording.melody.salience, MEDIUM.frame_rate), over()),
    Family("Pitch changes", "ln(1 + count)", "How many times the melody moves",
           lambda t: np.log1p(len(_leaps(t)))),
    Family("Pitch change rate", "a second", "How often the melody moves",
           lambda t: len(_leaps(t)) / t.duration_s),
    Family("Melodic leaps", "share", "The melody's moves of so many semitones", _leap_shares, parts=[*LEAPS]),
    Family("Pitch contour", "share", "Where in the track the melody's weight and its extremes lie",
           _contour, parts=("centroid", "highest note", "lowest note", "weight after the highest")),
    Family("Pitch salience", "dB", "How strong the strongest pitch of the mix is", _salience, over()),
    Family("Pitch height", "MIDI", "How high all the pitches of the mix lie",
           lambda t: t.heard(t.read(PITCH_PROFILE, "centroid"), PEAKS.frame_rate),
           over(bars=("sd", "change"))),
    Family("Inharmonicity", "0 to 1", "How far the partials lie from the harmonics of the strongest",
           lambda t: _partials(t, "inharmonicity"), over()),
    Family("Tuning", "cents", "How far the music lies from A = 440 Hz", lambda t: _partials(t, "tuning"),
           over(SPREAD)),
    Family("Temperament", "0 to 1", "How closely the partials keep to one grid of semitones",
           lambda t: _partials(t, "temperament"), over()),
)
TONALITY = (
    Family("Chroma", "0 to 1", "How strong a pitch class is (HPCP)",
           lambda t: t.chroma, over(SPREAD, segments=("median",)), NOTES),
    Family("Key", "sharps", "The key signature; flats count as negative", _sharps),
    Family("Key clarity", "correlation", "How well the best key fits", lambda t: key_strengths(t).max()),
    Family("Mode", "correlation", "How much better a major key fits than a minor",
           lambda t: _mode(key_strengths(t))),
    Family("Mode clarity", "correlation", "How clearly one of the two fits better",
           lambda t: abs(_mode(key_strengths(t)))),
    Family("Key strength", "correlation", "How well the major or minor key on a note fits",
           lambda t: key_strengths(t).reshape(2, 12).max(axis=0), parts=NOTES),
    Family("Section key", "−1 to 1",
           "Each section's key: whether it leaves the track's, how clear, and how major",
           _section_keys, {"sections": SPREAD}, ("modulation", "clarity", "mode")),
    Family("Tonal centroid", "−1 to 1", "Where the harmony lies on the circles of fifths and thirds",
           lambda t: _tonal_centroid(t.chroma.values).mean(axis=1),
           parts=[f"{circle}, {axis}" for circle in CIRCLES for axis in "xy"]),
    Family("Harmonic change", "distance", "How far the harmony moves in half a second (HCDF)",
           _harmonic_change, over((*FULL, *PERIODIC))),
    Family("Scale degree", "share", "How much a step of the scale is used above the bass",
           lambda t: _degrees(t, TREBLE), parts=DEGREES),
    Family("Bass degree", "share", "How much a step of the scale is used in the bass",
           lambda t: _degrees(t, BASS), parts=DEGREES),
    Family("Harmonic interval", "correlation", "How often two notes that far apart sound together",
           _intervals, over(SPREAD), INTERVALS),
    Family("Chord fit", "correlation", "How well the best chord of a kind fits", _chord_fits, over(SPREAD),
           [*CHORDS]),
    Family("Treble focus", "0 to 1", "How few pitch classes sound at once above the bass",
           lambda t: _focus(t, TREBLE), over(beats=("change",))),
    Family("Bass focus", "0 to 1", "How clearly the bass plays one note",
           lambda t: _focus(t, BASS), over(beats=("change",))),
)
# fmt: on
