"""A study's tables, read from its folder or given from Python, and checked against one another."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from analysis.files.errors import InputError
from analysis.files.header import NUMBER
from analysis.files.sections import read_sections
from analysis.files.study import PREDICTIONS, SECTIONS, TRIALS
from analysis.files.tables import Column, read_table
from analysis.studies.responses import Responses, read_responses, require_columns

FEATURES_FILE = "features.csv"
KEYS = [Column("song"), Column("section", required=True, filled=True)]


@dataclass(frozen=True)
class Study:
    """`features`, a row for each section, stands in for the audio that `sections` points to."""

    responses: Responses
    sections: pd.DataFrame | None = None
    features: pd.DataFrame | None = None
    predictions: pd.DataFrame | None = None
    folder: Path | None = None
    files: list[Path] = field(default_factory=list)

    def source(self, table: str) -> str:
        """What to call a table in a message."""
        return str(self.folder / f"{table}.csv") if self.folder else table

    def checked(self) -> Study:
        """The same study with every name as text, and with each trial's song."""
        trials = self.responses.trials
        require_columns(trials, ["player", "section", "response", "rt_s", "verified"], self.source("trials"))
        tables = {
            name: _keyed(table, self.source(name))
            for name, table in (("features", self.features), ("sections", self.sections))
            if table is not None
        }
        if "features" not in tables:
            require_columns(
                tables.get("sections", pd.DataFrame()), ["song", "file", "start_s"], self.source("sections")
            )
        section = (
            trials["section"].astype("category").cat.remove_unused_categories().cat.rename_categories(str)
        )
        names = section.cat.categories
        songs = pd.Series(index=names, dtype="str")
        for table in reversed(tables.values()):
            if "song" in table:
                songs = songs.fillna(table.set_index("section")["song"])
        if "song" in trials and songs.hasnans:
            songs = songs.fillna(trials["song"].groupby(section, observed=True).first().astype("str"))
        for name in songs.index[songs.isna()][:1]:
            raise InputError(f"{self.source('trials')}, section {name}: no table says which song it is from")
        last = "features" if "features" in tables else "sections"
        if not names.isin(tables[last]["section"]).any():
            raise InputError(
                f"{self.source(last)}, column section: none of the sections that were played is in it"
            )
        trials = trials.assign(section=section, song=pd.Categorical(songs).take(section.cat.codes.to_numpy()))
        try:
            trials["verified"] = trials["verified"].astype("boolean")
        except TypeError:
            raise InputError(
                f"{self.source('trials')}, column verified: must be true, false or empty"
            ) from None
        return replace(
            self,
            responses=replace(self.responses, trials=trials),
            sections=tables.get("sections"),
            features=tables.get("features"),
        )


def read_study(folder: Path) -> Study:
    responses = read_responses(folder)
    features, sections, predictions = (
        folder / name for name in (FEATURES_FILE, SECTIONS.file_name, PREDICTIONS.file_name)
    )
    stand_in = features.is_file()
    if not stand_in and not sections.is_file():
        raise InputError(f"{folder}: beside {TRIALS.file_name} it needs {sections.name} or {features.name}")
    return Study(
        responses,
        read_sections(sections, audio=not stand_in) if sections.is_file() else None,
        read_features(features) if stand_in else None,
        read_table(predictions, PREDICTIONS.columns) if predictions.is_file() else None,
        folder,
        [*responses.files, *filter(Path.is_file, (sections, features, predictions))],
    )


def read_features(path: Path) -> pd.DataFrame:
    """`song`, `section` and every column that mostly holds numbers. A stray word in one is refused."""
    try:
        table = read_table(path, KEYS, others="number")
    except InputError:
        table = read_table(path, [*KEYS, *_numeric_columns(path)])
    if table.columns.difference(["song", "section"]).empty:
        raise InputError(f"{path}: it has no column of numbers beside song and section")
    return _keyed(table, str(path))


def _numeric_columns(path: Path) -> list[Column]:
    cells = read_table(path, KEYS, others="code").drop(columns=["song", "section"], errors="ignore")
    return [
        Column(str(name), "number")
        for name, column in cells.items()
        if column.dropna().astype("str").str.fullmatch(NUMBER).sum() > column.count() / 2
    ]


def _keyed(table: pd.DataFrame, source: str) -> pd.DataFrame:
    table = table.reset_index() if table.index.name == "section" and "section" not in table else table
    require_columns(table, ["section"], source)
    table = table.astype({name: "str" for name in ("song", "section") if name in table})
    for line, name in table.loc[table["section"].duplicated(), "section"][:1].items():
        raise InputError(f"{source}, line {line}: section {name!r} is listed twice")
    return table
