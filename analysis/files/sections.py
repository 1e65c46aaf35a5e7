"""Reading a sections table: which stretch of which audio file each section is."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from analysis.files.errors import InputError
from analysis.files.study import SECTIONS, TRANSCRIPTION_COLUMNS, TRANSCRIPTION_FILES
from analysis.files.tables import read_table, refuse_rows

# Longer than any recording that we decode, so a start beyond it is in milliseconds.
LATEST_START_S = 4 * 3600


def read_sections(path: str | PathLike[str], *, audio: bool = True) -> pd.DataFrame:
    """The sections in a CSV file or a study folder, indexed by line number, with files made absolute.

    With `audio=False` the table need not say where the sound is, as when features.csv stands in for it.
    """
    path = Path(path)
    if path.is_dir():
        path /= SECTIONS.file_name
    columns = [
        replace(column, required=audio, filled=audio) if column.name in ("file", "start_s") else column
        for column in (*SECTIONS.columns, *TRANSCRIPTION_COLUMNS)
    ]
    sections = read_table(path, columns)
    if sections.empty:
        raise InputError(f"{path}: there are no sections in it")
    _check_names(sections, path)
    if "start_s" in sections:
        _check_times(sections, path)
    folder = path.absolute().parent
    for name in sections.columns.intersection(["file", *TRANSCRIPTION_FILES]):
        sections[name] = sections[name].map(lambda file: str(folder / file), na_action="ignore")
    return sections


def _check_names(sections: pd.DataFrame, path: Path) -> None:
    repeated = sections.loc[sections["section"].duplicated(), "section"]
    if len(repeated):
        raise InputError(
            f"{path}, line {repeated.index[0]}: section {repeated.iloc[0]!r} is listed twice; "
            "a section's name must be unique across songs"
        )


def _check_times(sections: pd.DataFrame, path: Path) -> None:
    faults = {"start_s is negative": sections["start_s"] < 0}
    for name in sections.columns.intersection(["start_s", "end_s"]):
        faults[f"{name} is over four hours; give it in seconds, not milliseconds"] = (
            sections[name] > LATEST_START_S
        )
    if "end_s" in sections:
        faults["end_s is before start_s"] = sections["end_s"] < sections["start_s"]
    refuse_rows(path, sections, faults)
