"""Writing results whole or not at all, with a record of what made them."""

import json
import os
import secrets
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
lazy import hashlib
lazy from importlib.metadata import version

from analysis.files.errors import InputError

RECORD = "record.json"


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which becomes `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; name a file to write")
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device must be written to, never replaced.
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{secrets.token_hex(8)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path, *, replaces: Iterable[str] = ()) -> Iterator[Path]:
    """A scratch folder whose contents move into `path` if the block succeeds.

    Other files already in `path` are the user's, and stay. `replaces` names the files that an earlier run
    may have written and this one may not: they go, so that old results never pass for new ones.
    """
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: this is a file; name a folder to write into")
    parent = path if path.is_dir() else path.parent
    scratch = parent / f".partial-{secrets.token_hex(8)}"
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if not path.exists():
            scratch.rename(path)
            return
        for name in replaces:
            if not (scratch / name).exists():
                (path / name).unlink(missing_ok=True)
        for file in [file for file in scratch.rglob("*") if file.is_file()]:
            target = path / file.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_record(
    folder: Path, *, inputs: Iterable[Path], settings: Mapping[str, object], seed: int | None
) -> None:
    """Write `record.json`: the inputs' hashes, the settings, the seed and Hooked's version."""
    record = {
        "version": version("hooked"),
        "seed": seed,
        "settings": dict(settings),
        "inputs": [{"file": name, "sha256": sha256(path)} for path, name in _short_names(inputs).items()],
    }
    with whole_file(folder / RECORD) as scratch:
        scratch.write_text(json.dumps(record, indent=2, ensure_ascii=False, default=str) + "\n", "utf-8")


def _short_names(paths: Iterable[Path]) -> dict[Path, str]:
    """Each file's name, after only those folders that tell it from its namesakes."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[path.name].append(path.absolute())
    names: dict[Path, str] = {}
    for files in namesakes.values():
        shared = os.path.commonpath(file.parent for file in files)
        names |= {file: file.relative_to(shared).as_posix() for file in files}
    return names
