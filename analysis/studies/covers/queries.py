"""Searching an index on disk with audio files."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from analysis.audio.decode import find_audio
from analysis.files.errors import InputError
from analysis.files.parallel import Workers, map_files
from analysis.files.progress import track
from analysis.studies.covers.index import CoverIndex
from analysis.studies.covers.signature import Signature
from analysis.studies.covers.store import place_of, read_index, unused_name

COLUMNS = ["query", "song", "rank", "distance", "semitones", "same", "file", "query_file"]
LONGEST_NAME_BYTES = 200


def query_files(
    folder: Path,
    paths: Iterable[Path],
    *,
    top: int | None = None,
    plots: Path | None = None,
    workers: Workers = Workers(),
) -> tuple[pd.DataFrame, list[InputError]]:
    """Each file's `top` nearest songs, and the files that failed.

    `plots` is a folder for a picture of each query's alignment with the nearest song other than itself.
    """
    entries = read_index(folder)
    index = CoverIndex({song: entry.signature for song, entry in entries.items()})
    batch = map_files(Signature.of, find_audio(paths), workers=workers, label="Reading queries")
    tables, taken = [], set[str]()
    for file, signature in track(batch.done, "Searching"):
        name, ranked = unused_name(file, taken), index.search(signature)
        if plots:
            others = (
                row for row in ranked.to_dict("records") if entries[row["song"]].file != str(place_of(file))
            )
            nearest = next(others, None) or ranked.to_dict("records")[0]
            stem = name.encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore")
            index.draw(signature, nearest["song"], label=f"Query: {name}").save(plots / f"{stem}.png")
        shown = ranked[:top]
        own, *files = (
            path.encode(errors="replace").decode()
            for path in (str(place_of(file)), *(entries[song].file for song in shown["song"]))
        )
        shown = shown.assign(query=name, rank=shown.index + 1, file=files, query_file=own)
        tables.append(shown[COLUMNS].round(4))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS), batch.failed
