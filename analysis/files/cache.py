"""Arrays kept on disk under the content of their source and the version of the code that made them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.files.damage import DAMAGE
from analysis.files.errors import InputError
from analysis.files.home import home
from analysis.files.output import sha256, whole_file

type Arrays = dict[str, NDArray[Any]]


def content_key(path: Path) -> str:
    """The SHA-256 of a file's bytes, so that a renamed file is known and a changed one is not."""
    try:
        status = path.stat()
        return _digest(path, status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@lru_cache(maxsize=4096)
def _digest(path: Path, *_identity: int) -> str:
    return sha256(path)


def cached(key: str, name: str, version: int | str, compute: Callable[[], Mapping[str, Any]]) -> Arrays:
    """The arrays that `compute` returns, computed at most once for a key, name and version."""
    arrays = recall(key, name, version)
    return remember(key, name, version, compute()) if arrays is None else arrays


def recall(key: str, name: str, version: int | str) -> Arrays | None:
    """The cached arrays, or None if there are none or they are damaged."""
    with (
        suppress(OSError, *DAMAGE),
        _path(key, name, version).open("rb") as file,
        np.load(file) as stored,
    ):
        return dict(stored)
    return None


def remember(key: str, name: str, version: int | str, values: Mapping[str, Any]) -> Arrays:
    """Cache the values, and return them as `recall` would."""
    arrays = {field: np.asarray(value) for field, value in values.items()}
    with whole_file(_path(key, name, version)) as scratch:
        np.savez(scratch, allow_pickle=False, **arrays)
    return arrays


def _path(key: str, name: str, version: int | str) -> Path:
    return home() / "cache" / key[:2] / f"{key}-{name}-{version}.npz"
