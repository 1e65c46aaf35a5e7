"""Reading a list of works: which files are versions of each other, and which of them are queries."""

import os
from pathlib import Path
from typing import NamedTuple

from analysis.audio.decode import find_audio
from analysis.files.errors import InputError
from analysis.files.tables import Column, read_table

COLUMNS = (
    Column("file", required=True, filled=True, aliases=("path", "filename")),
    Column("work", "code", required=True, aliases=("clique",)),
    Column("role", choices=("query", "candidate")),
)
COVERS80_LISTS = frozendict({"list1.list": "query", "list2.list": "candidate"})


class Version(NamedTuple):
    """A file without a work is a version of nothing. One without a role is both a query and a candidate."""

    file: Path
    work: str | None
    role: str | None = None


def read_works(path: Path) -> list[Version]:
    """A table `file, work`, covers80 as it unpacks, or a folder with a folder for each work."""
    if path.is_file():
        return _read_list(path)
    if first_list := next(path.rglob("list1.list"), None):
        return _read_covers80(first_list.parent)
    works = {file: file.parent.relative_to(path).parts for file in find_audio([path])}
    # A folder that only wraps the works' folders is no work.
    while all(works.values()) and len({parts[0] for parts in works.values()}) == 1 < len(set(works.values())):
        works = {file: parts[1:] for file, parts in works.items()}
    return [Version(file, parts[0] if parts else None) for file, parts in works.items()]


def _read_list(path: Path) -> list[Version]:
    table = read_table(path, COLUMNS).reindex(columns=Version._fields).astype(object)
    table["file"] = [path.parent / file for file in table["file"]]
    for line, file in table["file"][table["file"].map(os.path.realpath).duplicated()].items():
        raise InputError(f"{path}, line {line}: {file.name} is listed twice")
    return [Version(*row) for row in table.where(table.notna(), None).itertuples(index=False)]


def _read_covers80(folder: Path) -> list[Version]:
    """Its two lists name files as WORK/RECORDING, without a suffix."""
    files = {file.relative_to(folder).with_suffix("").as_posix(): file for file in find_audio([folder])}
    versions = []
    for name, role in COVERS80_LISTS.items():
        lines = (folder / name).read_text("utf-8-sig", errors="surrogateescape").splitlines()
        for line in filter(None, map(str.strip, lines)):
            versions.append(Version(files.get(line, folder / line), line.partition("/")[0], role))
    return versions
