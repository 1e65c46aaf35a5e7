"""What players did and said, as the hook study and the pilot both read it from a study folder."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd

from analysis.files.errors import InputError
from analysis.files.study import PLAYERS, TRIALS
from analysis.files.tables import read_table
from analysis.files.trials import read_trials

SIMULATED = "Simulated players: these responses come from a model, and say nothing about real listeners."


@dataclass(frozen=True)
class Responses:
    trials: pd.DataFrame
    players: pd.DataFrame | None = None
    declared_simulated: bool = False
    files: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, trials: pd.DataFrame, players: pd.DataFrame | None) -> Self:
        """A flagged player has every trial flagged."""
        if len(flags := _flags(players)) and "player" in trials:
            theirs = trials["player"].map(flags).astype(object)
            own = trials["flag"].astype(object).replace("", None) if "flag" in trials else theirs
            trials = trials.assign(flag=own.fillna(theirs).astype("category"))
        return cls(trials, players)

    @property
    def flagged_players(self) -> list[object]:
        return list(_flags(self.players).index)

    def simulation_notice(self) -> str | None:
        """What a report must say if any of the players are not people."""
        flags = self.trials.get("simulated", pd.Series([False]))
        share = 1.0 if self.declared_simulated else float(flags.fillna(False).astype(bool).mean())
        if 0 < share < 1:
            return f"Simulated players: {share:.0%} of these responses come from a model, not from people."
        return SIMULATED if share else None


def read_responses(folder: Path) -> Responses:
    if not folder.is_dir():
        raise InputError(f"{folder}: this is not a folder; name a study folder, as `hooked export` writes it")
    trials = read_trials(folder)
    players_path, package = folder / PLAYERS.file_name, folder / "datapackage.json"
    players = read_table(players_path, PLAYERS.columns, others="code") if players_path.is_file() else None
    players = None if players is None else players.rename(columns=str.lower)
    files = [folder / name for name in (TRIALS.file_name, "results.json", players_path.name, package.name)]
    return replace(
        Responses.of(trials, players),
        declared_simulated=package.is_file() and _says_simulated(package),
        files=list(filter(Path.is_file, files)),
    )


def require_columns(table: pd.DataFrame, names: Iterable[str], source: str) -> None:
    for name in names:
        if name not in table:
            raise InputError(f"{source}: it has no column {name}")


def _flags(players: pd.DataFrame | None) -> pd.Series:
    if players is None or "flag" not in players:
        return pd.Series()
    flagged = players[players["flag"].fillna("") != ""]
    return flagged.drop_duplicates("player").set_index("player")["flag"]


def _says_simulated(package: Path) -> bool:
    try:
        return json.loads(package.read_text("utf-8-sig")).get("hooked", {}).get("simulated") is True
    except AttributeError, ValueError:
        raise InputError(f"{package}: this is not a data package in JSON") from None
