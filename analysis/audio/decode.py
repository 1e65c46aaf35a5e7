"""The one reader of audio files: sound → float32 samples, one or two channels, full scale ±1.

Time is counted in decoded samples, because headers lie about it. FFmpeg may only use the demuxers in
``CONTAINERS``, none of which names other files, so a playlist called ``song.mp3`` opens nothing.
"""

import errno
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import av
lazy import soxr

from analysis.files.errors import InputError

type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]

SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".caf", ".flac", ".m4a", ".mka", ".mp3", ".mp4", ".oga", ".ogg", ".opus"}
    | {".wav", ".webm", ".wma", ".wv"}
)
CONTAINERS = "aac,aiff,asf,caf,flac,matroska,mov,mp3,ogg,w64,wav,wv"
LONGEST_S = 3 * 3600
SAMPLE_RATES = range(4_000, 768_001)
# Some float files are scaled like 16-bit integers; beyond that a sample can only be damage.
LARGEST_SAMPLE = 1e5
# A stray tag or a cut-off last frame costs a packet or two, and players ignore it.
FORGIVEN_PACKETS = 4


class Chunk(NamedTuple):
    """A second of audio (less at the end), channels × samples, at the file's own rate."""

    samples: Floats
    rate: int


def find_audio(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the audio files in or under the folders named, each once.

    Hidden files and folders are passed over, among them the ``._`` files that macOS leaves.
    """
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        files = sorted(_audio_under(path)) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: no audio files (MP3, M4A, Ogg, FLAC or WAV) in this folder")
        found += files
    return list(dict.fromkeys(found))


def _audio_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in folder.walk():
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if not name.startswith(".") and Path(name).suffix.lower() in SUFFIXES:
                yield parent / name


@contextmanager
def open_audio(path: Path) -> Iterator[av.container.InputContainer]:
    """The file's container, which has an audio stream. FFmpeg's errors become ``InputError``."""
    if not Path(path).is_file():  # nor is a pipe, which could block for ever
        raise InputError(f"{path}: no such audio file")
    options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
    try:
        with av.open(Path(path), "r", container_options=options) as container:
            if not container.streams.audio or container.streams.audio[0].cctx is None:
                raise InputError(f"{path}: holds no audio that can be decoded")
            yield container
    except av.FFmpegError as error:
        cause = error.strerror if error.errno == errno.EACCES else "broken, or not an audio file"
        raise InputError(f"{path}: cannot be decoded: {cause}") from error


def decode(path: Path, *, rate: int, start_s: float = 0, duration_s: float | None = None) -> Floats:
    """Samples at ``rate``, shaped (1 or 2 channels, n); fewer than asked if the file ends first.

    A span holds the same samples as that slice of the whole file. Anti-phase stereo, which a phone's one
    speaker would cancel, is put back in phase.
    """
    if start_s < 0:
        raise InputError(f"{path}, at {start_s:g} s: before the start of the audio")
    # Whole seconds fall on a sample at every rate, and the lead lets the resampler settle.
    from_s = max(0, math.floor(start_s - 0.25))
    first = round(start_s * rate) - from_s * rate
    last = None if duration_s is None else first + round(duration_s * rate)
    pieces, held = [], 0
    for piece in resample(read_chunks(path, from_s=from_s), rate=rate):
        pieces.append(piece)
        held += piece.shape[1]
        if last is not None and held >= last:
            break
    if held <= first:
        raise InputError(f"{path}, at {start_s:g} s: past the end of the audio")
    return in_phase(np.concatenate(pieces, axis=1)[:, first:last], below=-0.8)


def in_phase(samples: Floats, *, below: float) -> Floats:
    """The samples, with the right channel inverted if it correlates with the left under ``below``."""
    if len(samples) == 2:
        left, right = samples
        if left @ right < below * math.sqrt(float(left @ left) * float(right @ right)):
            return np.stack([left, -right])
    return np.ascontiguousarray(samples)


def resample(chunks: Iterable[Chunk], *, rate: int) -> Iterator[Floats]:
    """The chunks' samples at another rate, without delay, in pieces of any length."""
    for native, run in groupby(chunks, key=lambda chunk: chunk.rate):
        if native == rate:
            yield from (chunk.samples for chunk in run)
            continue
        # One stream for each channel: interleaving them for soxr would double its cost.
        head = next(run)
        streams = [soxr.ResampleStream(native, rate, 1) for _ in head.samples]
        for chunk in chain([head], run):
            yield np.stack([s.resample_chunk(x) for s, x in zip(streams, chunk.samples, strict=True)])
        yield np.stack([s.resample_chunk(np.zeros(0, np.float32), last=True) for s in streams])


def read_chunks(path: Path, *, from_s: int = 0) -> Iterator[Chunk]:
    """The file from a whole second on, as finite mono or stereo samples."""
    with open_audio(path) as container:
        channels = container.streams.audio[0].cctx.channels
        gain = _surround_gain(path) if channels > 2 else 1
        as_floats = _Converter("mono" if channels == 1 else "stereo")
        for frame in _seconds(path, container, from_s):
            samples = as_floats(frame)
            yield Chunk(samples if gain == 1 else samples * np.float32(gain), frame.rate)


def _surround_gain(path: Path) -> float:
    """The gain that makes a stereo downmix as strong as the file's strongest channel.

    FFmpeg adds channels up, so the same sound on six channels would otherwise gain 7.7 dB and clip.
    """
    apart, mixed, as_is, as_stereo = 0.0, 0.0, _Converter(None), _Converter("stereo")
    with open_audio(path) as container:
        for frame in _seconds(path, container, 0):
            apart += float(np.square(as_is(frame)).sum(axis=1).max())
            mixed += float(np.square(as_stereo(frame)).sum(axis=1).max())
    return math.sqrt(apart / mixed) if mixed else 1.0


class _Converter:
    """From frames to floats. Each new resampler starts threads, and on busy cores waits long for them."""

    def __init__(self, layout: str | None) -> None:
        self._layout = layout
        self._resampler_for = lru_cache(1)(lambda *_format: av.AudioResampler("fltp", layout))

    def __call__(self, frame: av.AudioFrame) -> Floats:
        if frame.format.name != "fltp" or self._layout not in (None, frame.layout.name):
            (frame,) = self._resampler_for(*_format(frame)).resample(frame)
        samples = np.asarray(frame.to_ndarray(), np.float32)
        if not np.abs(samples).max() <= LARGEST_SAMPLE:
            samples = np.stack([_mended(channel) for channel in samples])
        return samples


def _mended(channel: Floats) -> Floats:
    """NaN and infinite samples are drawn from their neighbours, since a zero would click."""
    good = np.flatnonzero(np.abs(channel) <= LARGEST_SAMPLE)
    if not len(good):
        return np.zeros_like(channel)
    return np.interp(np.arange(len(channel)), good, channel[good]).astype(np.float32)


def _seconds(path: Path, container: av.container.InputContainer, from_s: int) -> Iterator[av.AudioFrame]:
    """Frames of one second from ``from_s`` on. Converting each small frame would cost more than decoding."""
    too_long = InputError(f"{path}: longer than the limit of {LONGEST_S // 3600} hours; split it")
    stream = container.streams.audio[0]
    stated_s = (container.duration or 0) / av.time_base
    if stated_s > LONGEST_S and container.duration_estimation_method != "bitrate":
        raise too_long
    # Only these seek to the sample. A lossy stream's timestamps are guesses, so it is decoded from the top.
    exact = stream.cctx.name.startswith(("pcm_", "flac")) and container.format.name in ("wav", "flac")
    now_s: Fraction | None = Fraction(0)
    if exact and 0 < from_s < stated_s and not stream.start_time:
        container.seek(from_s * stream.cctx.rate, stream=stream)
        now_s = None
    for (rate, *_), frames in groupby(_frames(path, container), key=_format):
        if rate not in SAMPLE_RATES:
            raise InputError(f"{path}: a sample rate of {rate} Hz is outside 4,000 to 768,000 Hz")
        head = next(frames)
        now_s = Fraction(head.pts or 0, rate) if now_s is None else now_s
        for second in _regrouped(chain([head], frames), rate, first=rate - int(now_s % 1 * rate)):
            if now_s >= LONGEST_S:
                raise too_long
            if round(now_s * rate) >= from_s * rate:
                yield second
            now_s += Fraction(second.samples, rate)
    if now_s == 0:
        raise InputError(f"{path}: holds no audio that can be decoded")


def _format(frame: av.AudioFrame) -> tuple[int, str, str]:
    """Files joined end to end can change all three on the way."""
    return frame.rate, frame.format.name, frame.layout.name


def _regrouped(frames: Iterable[av.AudioFrame], size: int, *, first: int) -> Iterator[av.AudioFrame]:
    queue, wanted = av.AudioFifo(), first
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        while queue.samples >= wanted and (full := queue.read(wanted)):
            yield full
            wanted = size
    if rest := queue.read():
        yield rest


def _frames(path: Path, container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    damaged, samples = 0, 0
    stream = container.streams.audio[0]
    for count, packet in enumerate(container.demux(stream)):
        try:
            for frame in packet.decode():
                samples += frame.samples
                yield frame
        except av.FFmpegError:  # Decoders report damage under all sorts of codes.
            damaged += 1
            if damaged > FORGIVEN_PACKETS + count // 200:
                place = f"at {samples / (stream.cctx.rate or 1):.1f} s"
                raise InputError(f"{path}, {place}: cannot be decoded: the audio is damaged") from None
