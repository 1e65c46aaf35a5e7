"""A song's tatums, beats, bars, onset segments and sections, as The Echo Nest's analysis once gave them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from analysis.audio import bars, onsets
from analysis.audio.beat_chroma import BeatChroma, beat_chroma
from analysis.audio.beats import accents, audio_envelope, beat_means, track_beats
from analysis.audio.boundaries import find_boundaries
from analysis.audio.choruses import CHORUS_THRESHOLD, chorus_probabilities
from analysis.audio.decode import Doubles, Floats
from analysis.audio.letters import assign_letters
from analysis.audio.recording import Recording
from analysis.audio.series import STRUCTURE_SERIES
from analysis.files.cache import Arrays, cached
from analysis.files.display import Block, Displayed
from analysis.files.threads import one_thread

VERSION = 11
LEAST_PULSE = 0.1  # the share of beats with an onset, below which there is no tempo to speak of
FINER_LEVELS = ("bars", "beats", "tatums", "segments")


class Span(NamedTuple):
    """A stretch of a song, and the confidence from 0 to 1 that one begins there."""

    start_s: float
    duration_s: float
    confidence: float


class Section(NamedTuple):
    """Sections with one `letter` share their music. `label` is "chorus" or empty."""

    start_s: float
    duration_s: float
    confidence: float
    letter: str
    chorus_probability: float

    @property
    def label(self) -> str:
        return "chorus" if self.chorus_probability > CHORUS_THRESHOLD else ""

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s


@dataclass(frozen=True, repr=False)
class Structure(Displayed):
    """The sections cover the recording, and all but the first begin on a bar.

    Bars, beats and tatums run from the first sound to the last. `tempo_bpm` is NaN without a pulse.
    """

    sections: list[Section]
    bars: list[Span]
    beats: list[Span]
    tatums: list[Span]
    segments: list[Span]
    tempo_bpm: float
    beats_per_bar: int

    def _summary(self) -> list[Block]:
        levels = ", ".join(f"{len(getattr(self, level)):,} {level}" for level in FINER_LEVELS)
        pulse = f"{self.tempo_bpm:.0f} beats a minute, {self.beats_per_bar} to the bar"
        return [f"{pulse if self.tempo_bpm > 0 else 'No pulse'}: {levels}.", pd.DataFrame(self.sections)]


def find_structure(recording: Recording) -> Structure:
    """Every level of a recording's structure. It is computed once, then read from the cache."""
    found = cached(recording.key, "structure", VERSION, lambda: _analyse(recording))
    columns = (found[name].tolist() for name in ("sections", "letters", "chorus_probabilities"))
    return Structure(
        sections=[Section._make([*span, *rest]) for span, *rest in zip(*columns, strict=True)],
        tempo_bpm=_tempo_bpm(found["beats"]),
        beats_per_bar=int(found["beats_per_bar"]),
        **{level: [Span(*row) for row in found[level].tolist()] for level in FINER_LEVELS},
    )


@one_thread()
def _analyse(recording: Recording) -> Arrays:
    recording.prepare(*STRUCTURE_SERIES)
    strength, chroma = recording.onset_strength, recording.bass_treble_chroma
    pulse_s = track_beats(audio_envelope(strength, chroma, recording.bass_treble_rate))
    beats = beat_chroma(chroma, recording.bass_treble_rate, beats_s=pulse_s)
    timbre = beat_means(recording.mfcc, recording.mfcc_rate, beats.edges_s)
    starts, confidence = find_boundaries(beats, timbre)
    edges = np.r_[0, starts, len(beats)]
    found = onsets.find_onsets(onsets.onset_envelope(strength))
    return {
        "sections": _spans(np.r_[0, beats.edges_s[starts]], np.r_[1, confidence], recording.duration_s),
        "letters": np.array(assign_letters(beats, edges)),
        "chorus_probabilities": chorus_probabilities(beats, edges),
        "segments": _spans(*found, recording.duration_s),
        **_metre(beats, starts, strength[:, 0], bars.onset_marks(*found, recording.duration_s)),
    }


def _metre(beats: BeatChroma, starts: NDArray[np.intp], low_strength: Floats, marks: Doubles) -> Arrays:
    if not len(beats):
        return dict.fromkeys(("bars", "beats", "tatums"), np.zeros((0, 3))) | {"beats_per_bar": np.array(4)}
    beats_s, end_s = beats.edges_s[:-1], beats.edges_s[-1]
    evidence = bars.downbeat_evidence(beats, onsets.highest_near(accents(low_strength), beats_s))
    metre = bars.find_metre(beats, evidence)
    downbeats, confidence = bars.find_bars(evidence, metre, starts)
    tatums_s = bars.find_tatums(beats.edges_s, marks)
    on_beats = bars.pulse_confidence(marks, beats_s)
    return {
        "bars": _spans(beats_s[downbeats], confidence * np.sqrt(on_beats[downbeats]), end_s),
        "beats": _spans(beats_s, on_beats, end_s),
        "tatums": _spans(tatums_s, bars.pulse_confidence(marks, tatums_s), end_s),
        "beats_per_bar": np.array(metre),
    }


def _tempo_bpm(beats: Doubles) -> float:
    """The median over up to 16 beats at a time, as single beats last a whole number of frames."""
    starts_s, _, confidence = beats.T
    if len(beats) <= 4 or confidence.mean() < LEAST_PULSE:
        return np.nan
    step = min(16, len(beats) - 1)
    return float(60 * step / np.median(starts_s[step:] - starts_s[:-step]))


def _spans(starts_s: Doubles, confidence: Doubles, end_s: float) -> Doubles:
    spans: Doubles = np.c_[starts_s, np.diff(starts_s, append=end_s), confidence]
    return spans
