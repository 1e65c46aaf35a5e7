"""The clip cache: clips are cut from a master once, on request or ahead of it by a background job."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import Path

lazy import numpy as np

from analysis.files.errors import InputError
from analysis.files.progress import track
from hooked.catalogue.clips import Clip
from hooked.catalogue.codec import BIT_RATE, RATE, encode
from hooked.catalogue.excerpts import Choice
from hooked.catalogue.masters import fetch, is_stored, local_path, store
from hooked.catalogue.models import Master
from hooked.jobs.models import Job, enqueue
lazy from analysis.audio.decode import decode


def clip_path(master: Master, clip: Clip, twin: Clip) -> Path:
    """The clip on this host. The work is the same whichever of the two is asked for, and so is the wait."""
    both = sorted({clip, twin}, key=lambda each: each.start_ms)
    cut(master, both)
    return {each: fetch(_name(master, each)) for each in both}[clip]


def cut(master: Master, clips: Iterable[Clip]) -> None:
    """Cut those of a master's clips that the cache lacks, from one pass over its audio."""
    missing = [clip for clip in clips if not is_stored(_name(master, clip))]
    if not missing:
        return
    from_ms = min(clip.start_ms for clip in missing)
    span_ms = max(clip.start_ms + clip.duration_ms for clip in missing) - from_ms
    stereo = decode(local_path(master), rate=RATE, start_s=from_ms / 1000, duration_s=span_ms / 1000)
    samples = stereo.mean(axis=0) * np.float32(10 ** (master.song.gain_db / 20))
    per_ms = RATE // 1000
    for clip in missing:
        length = clip.duration_ms * per_ms
        span = samples[(clip.start_ms - from_ms) * per_ms :][:length]
        store(_name(master, clip), encode(np.pad(span, (0, length - len(span)))))


def clips_of(choice: Choice) -> set[Clip]:
    """Every clip that a trial on this section can need."""
    return {clip for clip, _ in pairs_of(choice)}


def pairs_of(choice: Choice) -> Iterator[tuple[Clip, Clip]]:
    """Each of those clips with each twin that it can have. An excerpt is its own."""
    place = choice.section.master_id, choice.section.start_s
    for timing, offsets_s in choice.offsets_s.items():
        yield timing.excerpt(*place), timing.excerpt(*place)
        for offset_s in offsets_s:
            yield from permutations([timing.continuation(*place, shift) for shift in (0, offset_s)], 2)


def warm_later(choices: Iterable[Choice]) -> None:
    """Have a background job cut the clips of these choices."""
    clips = sorted([c.master_id, c.start_ms, c.duration_ms] for choice in choices for c in clips_of(choice))
    earlier = Job.objects.filter(function=f"{__name__}.{warm.__name__}")
    if clips and {"clips": clips} not in earlier.unfinished().values_list("arguments", flat=True):
        earlier.filter(state=Job.State.DONE).delete()  # Each holds a long list, and nobody asked for it.
        enqueue(warm, title="Cutting clips", clips=clips)


def warm(clips: Sequence[Sequence[int]]) -> dict[str, list[str]]:
    by_master = defaultdict(list)
    for fields in clips:
        by_master[fields[0]].append(Clip(*fields))
    failed = []
    for master in track(Master.objects.select_related("song").in_bulk(by_master).values(), "Cutting clips"):
        try:
            cut(master, by_master[master.pk])
        except InputError as error:
            failed.append(f"{master.song}: {error}")
    return {"failed": failed}


def clip_name(master_key: str, gain_db: float, clip: Clip) -> str:
    return f"clips/{master_key}/{clip.start_ms}_{clip.duration_ms}_{gain_db:.2f}_{BIT_RATE}.mp3"


def _name(master: Master, clip: Clip) -> str:
    return clip_name(master.key, master.song.gain_db, clip)
