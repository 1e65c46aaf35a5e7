"""Each command as a whole process, on one core, with an empty cache."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.everything.inputs import SIZES, Size
from benchmarks.everything.results import Result
from benchmarks.filling import SLUG
from benchmarks.processes import HOOKED, Cost, run
from hooked.cli import main
from tests import servers

type Case = tuple[list[object], tuple[object, ...], Path]

FLOORS = "benchmarks.everything.floors"
ELSEWHERE = {"serve"}  # It has no end; see `routes`.
# A name is the command's words, and perhaps a note after a comma.
READS_OUTPUT_OF = frozendict(
    {
        "simulate": "import",
        "export, with audio": "simulate",
        "analyse, from audio": "export, with audio",
        "find, in audio": "analyse, from audio",
        "restore": "backup",
        "covers query": "covers index",
        "covers query, first ever": "covers index",
        "find": "analyse",
    }
)


def cases(folder: Path, size: Size, out: Path) -> dict[str, Case]:
    """For each command: its arguments, its floor, and its home."""
    songs, sections, study, site = folder / "songs", folder / "sections.csv", folder / "study", out / "site"
    song, trials, one = songs / "Song 0.flac", study / "trials.csv", ("--jobs", 1)
    decode, read, dump = ("decode", songs), ("read", trials), ("dump", site / "hooked.sqlite3")
    simulated = ("--players", size.players, "--trials", size.trials)
    in_site = {
        "experiment": ([SLUG], ("django",)),
        "admin": ([], ("django",)),
        "export": ([SLUG, "--out", out / "export"], dump),
        "backup": (["--out", out / "backup"], ("copy", folder / "site")),
        "move-database": ([], dump),
        "import": ([songs, "--experiment", "songs", *one], decode),
        "simulate": (["songs", *simulated, *one], dump),
        "export, with audio": (["songs", "--simulated", "--out", out / "played"], dump),
    }
    alone = {
        "--help": ([], ("click",)),
        "restore": ([out / "backup"], ("copy", folder / "site")),
        "melody": ([folder / "long.flac", "--out", out / "melody.csv"], ("decode", folder / "long.flac")),
        "segment": ([songs, "--out", out / "segments.csv", *one], decode),
        "features": ([sections, "--out", out / "features.csv", *one], decode),
        "symbolic": ([sections, "--out", out / "symbolic.csv", *one], ("notes", folder / "notes")),
        "chorus": ([sections, "--out", out / "chorus", *one], decode),
        "covers index": ([songs, "--out", out / "index", *one], decode),
        "covers query": ([out / "index", song, "--out", out / "covers.csv", *one], ("decode", song)),
        "covers score": ([folder / "works.csv", *one], decode),
        "style": ([folder / "tracks.csv", "--out", out / "style", *one], decode),
        "drift": ([trials, "--out", out / "drift.csv"], read),
        "analyse": ([study, "--out", out / "model", *one], read),
        "analyse, from audio": ([out / "played", "--out", out / "heard", *one], decode),
        "find": (
            [study / "features.csv", "--model", out / "model", "--out", out / "found.csv"],
            ("read", study / "features.csv"),
        ),
        "find, in audio": ([songs, "--model", out / "heard", "--out", out / "hooks.csv", *one], decode),
        "pilot": ([study, "--out", out / "pilot"], read),
        "plan": (["--songs", size.sections // 50 + 8, "--players", size.players // 4], ("imports",)),
    }
    if size == SIZES["small"]:
        alone["demo"] = (["--no-serve", *one], ("django",))
        alone |= {f"{name}, first ever": alone[name] for name in ("drift", "features", "covers query")}
    return {name: (*case, site) for name, case in in_site.items()} | {
        name: (*case, out / f"home of {name}") for name, case in alone.items()
    }


def every_command() -> set[str]:
    commands = {name: main.get_command(None, name) for name in main.sources}
    return {
        f"{name} {part}".strip() for name in commands for part in getattr(commands[name], "commands", [""])
    }


def measure(folder: Path, size: Size, wanted: set[str]) -> Iterator[Result]:
    with TemporaryDirectory() as scratch:
        if missing := every_command() - cases(folder, SIZES["small"], Path()).keys() - ELSEWHERE:
            raise SystemExit(f"No case for hooked {', '.join(missing)}")
        listed = cases(folder, size, out := Path(scratch))
        shutil.copytree(folder / "site", out / "site")

        @cache
        def floor(*arguments: object) -> Cost:
            words = ("-c", "import click") if "click" in arguments else ("-m", FLOORS, *arguments)
            return run(sys.executable, *words, home=out / "site")

        @cache
        def cost_of(name: str) -> Cost:
            if name in READS_OUTPUT_OF:
                cost_of(READS_OUTPUT_OF[name])
            (arguments, _, home), variables = listed[name], {}
            with ExitStack() as stack:
                if name.endswith("first ever"):  # since the installation, so that it compiles its loops
                    variables["NUMBA_CACHE_DIR"] = stack.enter_context(TemporaryDirectory())
                if name == "move-database":
                    variables["DATABASE_URL"] = stack.enter_context(servers.postgres()).url_of("postgres")
                stack.enter_context(patch.dict(os.environ, variables))
                return run(*HOOKED, *name.partition(",")[0].split(), *arguments, home=home)

        for name, (_, least, _) in listed.items():
            if not wanted or name in wanted:
                floor_s, cost = floor(*least).cpu_s, cost_of(name)
                yield Result(f"hooked {name}", cost.cpu_s, cost.peak_mb, least[0], floor_s)
