"""Versions, beside Qmax: python -m benchmarks.covers --data DIR [--peers PYTHON] [--cache DIR] [PART ...]

accuracy: the thesis's systems, ours and Qmax, on the real Billboard pairs and on synthetic versions.
    A version of a song that the fingerprint was trained on is no query.
speed: CPU time of a query against 427 and 10,000 songs, beside Qmax's for the same queries.
audio: re-encoded, transposed and slowed copies of DIR/songs, through the commands.
duplicates: false alarms and misses of the catalogue's report.

PYTHON has benchmarks/peers/requirements.txt. Qmax's accuracy is slow, so its distances are kept in
the cache folder; without PYTHON, those that are already there are used.
"""

import argparse
import os
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import soxr

from analysis.audio.decode import decode, find_audio
from analysis.studies.covers import scoring, thesis
from analysis.studies.covers.duplicates import find_duplicates
from analysis.studies.covers.index import CoverIndex
from analysis.studies.covers.signature import Signature
from analysis.studies.covers.store import Entry, start_index, write_batch
from benchmarks.peers.billboard import FRAME_RATE, load_songs, load_works
from benchmarks.peers.score import retrieval_scores
from benchmarks.peers.versions import make_version, real_task, synthetic_task
from benchmarks.processes import HOOKED, run
from benchmarks.training.covers import RESERVED_SEEDS, training_songs
from tests.analysis.audio.signals import write_audio

QMAX = Path(__file__).parent / "peers" / "essentia_covers.py"
KEY_FINDING = "global, key found"
LARGE, TIMED_QUERIES = 10_000, (1, 4, 7)
FRESH_SEEDS = range(2701, 2706)  # first drawn once the design and the weights were fixed


def accuracy(options: argparse.Namespace) -> None:
    songs, works = load_songs(folder := options.data / "billboard"), load_works(folder)
    trained = {f"song {song}" for song in training_songs(options.data)}
    tasks = {"real": (real_task(songs, works), [])}
    tasks |= {f"seed-{s}": (synthetic_task(songs, works, s), ["--synthetic", s]) for s in options.seeds}
    described, rows, everyone = {}, [], tasks["real"][0]
    whole = CoverIndex.from_chroma(dict(enumerate(everyone.chromas)), FRAME_RATE)
    for name, (task, arguments) in tasks.items():
        places = [n for n, query in enumerate(task.queries) if task.works[query] not in trained]
        queries = [task.queries[place] for place in places]
        for chroma in task.chromas:
            if id(chroma) not in described:
                described[id(chroma)] = _describe(chroma, options.systems)
        stored = [described[id(chroma)] for chroma in task.chromas]
        asked = [stored[query] for query in queries]
        matrices = {each: scoring.distances(each, asked, stored, "transpose") for each in options.systems}
        keyed = ([song.fingerprints[KEY_FINDING] for song in side] for side in (asked, stored))
        matrices[KEY_FINDING] = thesis.distances(*keyed, "find")
        if not (kept := options.cache / f"{name}.npz").exists() and options.peers:
            run(options.peers, QMAX, folder, *arguments, "--queries", *places, "--out", kept)
        if kept.exists():
            matrices["Qmax"] = np.load(kept)["distances"]
        kind = "real" if name == "real" else "reserved" if arguments[1] in RESERVED_SEEDS else "fresh"
        for system, matrix in matrices.items():
            scores = scoring.retrieval_scores(matrix, task.works, queries)
            assert np.isclose(scores["map"], retrieval_scores(matrix, task.works, queries)["map"])
            rows.append({"kind": kind, "task": name, "system": system, "queries": len(queries)} | scores)
        if name != "real":
            distances = [
                whole.query(task.chromas[query]).sort_values("song")["distance"] for query in queries
            ]
            works_of = [*everyone.works, *(task.works[query] for query in queries)]
            padded = np.pad(distances, ((0, 0), (0, len(queries))), constant_values=np.inf)
            scores = scoring.retrieval_scores(padded, works_of, list(range(len(whole), len(works_of))))
            rows.append(rows[-1] | {"system": f"default, among all {len(whole)}"} | scores)
    table, measures = pd.DataFrame(rows), list(scores)
    by_task = table.pivot_table("map", "system", ["task", "queries"], sort=False)
    print("MAP", by_task.round(3).to_string(), sep="\n")
    table[measures] = table[measures].mul(table["queries"], axis=0)
    pooled = table.groupby(["kind", "system"], sort=False)[["queries", *measures]].sum()
    pooled[measures] = pooled[measures].div(pooled["queries"], axis=0)
    print(pooled.round(3).to_string())


def _describe(chroma: np.ndarray, systems: list[str]) -> scoring.Described:
    song = scoring.describe_chroma(chroma, FRAME_RATE, systems, "transpose")
    keyed = thesis.describe(thesis.Pitches.from_chroma(chroma, FRAME_RATE), "global", "find")
    return song._replace(fingerprints={**song.fingerprints, KEY_FINDING: keyed})


def speed(options: argparse.Namespace) -> None:
    songs = load_songs(folder := options.data / "billboard")
    real = real_task(songs, load_works(folder))
    queries = [real.chromas[real.queries[place]] for place in TIMED_QUERIES]
    index, cpu_s = _timed(lambda: CoverIndex.from_chroma(songs, FRAME_RATE))
    print(f"Indexing from chroma: {1000 * cpu_s / len(songs):.1f} ms a song")
    pair_ms = np.nan
    with TemporaryDirectory() as scratch:
        if options.peers:
            run(
                options.peers,
                QMAX,
                folder,
                "--queries",
                *TIMED_QUERIES,
                "--out",
                kept := Path(scratch, "qmax.npz"),
            )
            print(f"Qmax: {(pair_ms := float(np.load(kept)['cpu_ms_per_pair'])):.1f} ms a pair")
        # Cost depends on the songs' number and length alone, so the large index repeats them.
        signatures = list(index.signatures.values())
        start_index(large := Path(scratch, "index"))
        write_batch(large, {str(n): Entry("", "", signatures[n % len(songs)]) for n in range(LARGE)})
        opened, cpu_s = _timed(lambda: CoverIndex.open(large))
        size_mb = sum(file.stat().st_size for file in large.iterdir()) / 1e6
        print(f"An index of {LARGE} songs: {size_mb:.0f} MB, opened in {cpu_s:.2f} s")
    index.query(queries[0])  # loads the compiled loop
    for each in (index, opened):
        cpu_ms = (
            1000 * _timed(lambda each=each: [each.query(q, FRAME_RATE) for q in queries])[1] / len(queries)
        )
        ratio = pair_ms * len(each) / cpu_ms
        print(f"A query against {len(each)} songs: {cpu_ms:.0f} ms, 1/{ratio:.0f} of Qmax's")
    for each in (index, opened):
        new = set(list(each.signatures)[:50])
        cpu_s = _timed(lambda each=each, new=new: find_duplicates(each.signatures, new=new))[1]
        print(f"Duplicates among {len(each)} songs: {1000 * cpu_s / len(new):.1f} ms for each new one")


def audio(options: argparse.Namespace) -> None:
    """Each copy is stretched by overlap-add, and resampled to another key, which need not be in tune."""
    files, rng = find_audio([options.data / "songs" / "audio"]), np.random.default_rng(0)
    (copies := options.cache / "copies").mkdir(exist_ok=True)
    for file in files:
        semitones, tempo = rng.choice([-3, -2, -1, 1, 2, 3]) + rng.uniform(-0.3, 0.3), rng.uniform(0.75, 0.92)
        if not (copy := copies / f"{file.stem}.mp3").exists():
            ratio = 2 ** (semitones / 12)
            stretched = _stretched(decode(file, rate=16_000).mean(axis=0), ratio / tempo)
            write_audio(copy, soxr.resample(stretched, 16_000 * ratio, 16_000), 16_000, bit_rate=32_000)
    with TemporaryDirectory() as scratch:
        index, found = Path(scratch, "index"), Path(scratch, "found.csv")
        cached = (options.cache / "home").exists()
        indexing = run(*HOOKED, "covers", "index", *files, "--out", index, "--jobs", 1)
        run(*HOOKED, "covers", "query", index, copies, "--out", found, "--jobs", 1)
        table = pd.read_csv(found)
    first, second = (table[table["rank"] == rank] for rank in (1, 2))
    print(f"Indexing {len(files)} songs{' from cached chroma' * cached}: {indexing.cpu_s:.1f} s")
    print(f"Copies that find their original first: {(first['query'] == first['song']).sum()} of {len(files)}")
    print(f"Distances: first up to {first['distance'].max():.2f}, second from {second['distance'].min():.2f}")
    for name, rows in table.groupby(np.where(table["query"] == table["song"], "originals", "other songs")):
        print(f"What the {name} are called: {dict(Counter(rows['same'].fillna('no match')))}")


def duplicates(options: argparse.Namespace) -> None:
    songs, works = load_songs(folder := options.data / "billboard"), load_works(folder)
    titles = pd.read_csv(folder / "index.csv", dtype=str).set_index("id")["title"]
    signatures = {song: Signature.from_chroma(chroma, FRAME_RATE) for song, chroma in songs.items()}
    clip = slice(int(45 * FRAME_RATE), int(60 * FRAME_RATE))
    clips = {song: Signature.from_chroma(chroma[clip], FRAME_RATE) for song, chroma in songs.items()}
    for name, collection in {"whole songs": signatures, "clips of 15 s": clips}.items():
        print(f"Pairs among {len(collection)} {name}:")
        for first, second, kind, distance in find_duplicates(collection):
            verdict = "right" if works.get(first, first) == works.get(second, second) else "false"
            print(f"  {verdict}: {kind}, {distance:.2f}, {titles[first]} / {titles[second]}")
    trained = set(training_songs(options.data))
    rng, sample = np.random.default_rng(1), [song for song in songs if song not in trained]
    makers = {
        "the recording, cut and degraded": lambda chroma: (
            chroma[45:-200] * rng.lognormal(0, 0.3, chroma[45:-200].shape)
        ),
        "15 s of the recording": lambda chroma: chroma[clip],
        "a synthetic version": lambda chroma: make_version(chroma, rng),
    }
    files, found = find_audio([options.data / "songs" / "audio"]), Counter()
    with TemporaryDirectory() as scratch:
        for file in files:
            samples = decode(file, rate=16_000).mean(axis=0)[3_000:]
            copy = write_audio(Path(scratch, "copy.mp3"), samples, 16_000, bit_rate=32_000)
            pairs = find_duplicates({each: Signature.of(each) for each in (file, copy)})
            found[pairs[0].kind if pairs else "missed"] += 1
    print(f"audio, as mono MP3 at 32 kbit/s: {dict(found)}")
    for name, make in makers.items():
        kinds = Counter()
        for song in sample:
            pairs = find_duplicates(
                signatures | {"": Signature.from_chroma(make(songs[song]), FRAME_RATE)}, new={""}
            )
            kinds["false pairs"] += sum(works.get(p.first, p.first) != works.get(song, song) for p in pairs)
            kinds[next((pair.kind for pair in pairs if pair.first == song), "missed")] += 1
        print(f"{name}: {dict(kinds)}")


def _stretched(samples: np.ndarray, factor: float, size: int = 2048) -> np.ndarray:
    """`factor` times as long at the same pitch, by overlapping grains."""
    hop, window = size // 2, np.hanning(size)
    result = np.zeros(int(len(samples) * factor) + size, np.float32)
    for grain in range(int((len(samples) - size) * factor / hop)):
        result[grain * hop :][:size] += window * samples[int(grain * hop / factor) :][:size]
    return result


def _timed[T](work: Callable[[], T]) -> tuple[T, float]:
    started = time.process_time()
    return work(), time.process_time() - started


PARTS = {part.__name__: part for part in (accuracy, speed, audio, duplicates)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", choices=PARTS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--cache", type=Path, help="default: a temporary folder")
    parser.add_argument("--seeds", type=int, nargs="*", default=FRESH_SEEDS)
    parser.add_argument("--systems", nargs="+", choices=scoring.SYSTEMS, default=scoring.SYSTEMS)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        options.cache = options.cache or Path(scratch)
        options.cache.mkdir(parents=True, exist_ok=True)
        os.environ["HOOKED_HOME"] = str(options.cache / "home")
        for part in options.parts or PARTS:
            PARTS[part](options)


if __name__ == "__main__":
    main()
