"""Each name in `analysis`, in a process of its own that has already called it on the small input."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import numpy as np
lazy import pandas as pd

import analysis
from analysis.files.parallel import Workers
from benchmarks.everything import floors
from benchmarks.everything.inputs import Size
from benchmarks.everything.results import Result
from benchmarks.processes import run
lazy from analysis.audio.recording import Recording
lazy from analysis.files.sections import read_sections
lazy from analysis.files.trials import read_trials
lazy from analysis.models.lba.density import log_race

ONE = Workers(1)
FRAME_RATE = 44100 / 2048
# A command that does nothing but call them is timed instead.
COMMANDS = frozendict(
    analyse="analyse",
    study_hooks="analyse",
    study_choruses="chorus",
    study_styles="style",
    find_hooks="find",
    rank_sections="find",
    plan_study="plan",
)
NOT_WORK = {"InputError", "Settings"}


class Given:
    """What the functions take, read before the clock starts."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def trials(self) -> pd.DataFrame:
        return read_trials(self.folder / "study")

    @cached_property
    def truth(self) -> pd.DataFrame:
        return pd.read_csv(self.folder / "truth.csv")

    @cached_property
    def features(self) -> pd.DataFrame:
        return pd.read_csv(self.folder / "study" / "features.csv").drop(columns=["song", "section"])

    @cached_property
    def chroma(self) -> dict[str, np.ndarray]:
        return {file.stem: Recording(file).bass_treble_chroma for file in (self.folder / "songs").iterdir()}

    @cached_property
    def starts_s(self) -> pd.Series:
        return read_sections(self.folder / "sections.csv").groupby("song")["start_s"].agg(list)

    def likelihood(self) -> Callable[[], object]:
        """One evaluation of the exact LBA density for every trial."""
        rt_s = self.trials["rt_s"].to_numpy()
        return partial(log_race, rt_s, A=0.5, b=1.2, t0=0.3, v=np.full((3, len(rt_s)), 0.2), s=0.1)

    def correlation(self) -> Callable[[], object]:
        """The features' correlation matrix."""
        return partial(np.corrcoef, self.features.to_numpy(), rowvar=False)

    def similarity(self) -> Callable[[], object]:
        """Each song's self-similarity matrix, at four frames a second."""
        songs = [chroma[::5] for chroma in self.chroma.values()]
        return lambda: [chroma @ chroma.T for chroma in songs]

    def logarithms(self) -> Callable[[], object]:
        """The mean logarithm of each share."""
        shares = _shares(self)
        return lambda: np.log(shares).mean(axis=0)

    def notes(self) -> Callable[[], object]:
        return partial(floors.notes, self.folder / "notes")


def each(function: Callable[..., object], *arguments: object) -> Callable[[], object]:
    return lambda: list(map(function, *arguments, strict=True))


def _mixed(function: Callable[..., object], given: Given) -> Callable[[], object]:
    return partial(function, given.truth, "log_drift", list(given.truth.filter(regex=r"^x\d")), "song")


def _covers(given: Given) -> Callable[[], object]:
    query = given.chroma["Song 0"]
    return lambda: analysis.CoverIndex.from_chroma(given.chroma, FRAME_RATE).query(query)


def _simulation(given: Given) -> Callable[[], object]:
    counts = {f"n_{name}s": given.trials[name].nunique() for name in ("player", "section", "song")}
    return partial(analysis.simulate_study, n_trials=len(given.trials), **counts)


def _shares(given: Given) -> np.ndarray:
    chroma = np.vstack(list(given.chroma.values()))[:, 12:] + 1e-3
    return chroma / chroma.sum(axis=1, keepdims=True)


CASES: dict[str, tuple[str, Callable[[Given], Callable[[], object]]]] = {
    "segment_chroma": (
        "similarity",
        lambda g: each(partial(analysis.segment_chroma, frame_rate=FRAME_RATE), g.chroma.values()),
    ),
    "find_choruses": (
        "similarity",
        lambda g: each(
            analysis.find_choruses,
            g.chroma.values(),
            [FRAME_RATE] * len(g.chroma),
            g.starts_s[list(g.chroma)],
        ),
    ),
    "CoverIndex": ("similarity", _covers),
    "fit_dirichlet": ("logarithms", lambda g: partial(analysis.fit_dirichlet, _shares(g))),
    "describe_transcriptions": (
        "notes",
        lambda g: partial(
            analysis.describe_transcriptions, read_sections(g.folder / "sections.csv"), workers=ONE
        ),
    ),
    "fit_lmm": ("correlation", lambda g: _mixed(analysis.fit_lmm, g)),
    "select_lmm": ("correlation", lambda g: _mixed(analysis.select_lmm, g)),
    "fit_components": ("correlation", lambda g: partial(analysis.fit_components, g.features)),
    "learn_graph": ("correlation", lambda g: partial(analysis.learn_graph, g.features.iloc[:, :16], 1e-4)),
    "rank_features": (
        "correlation",
        lambda g: partial(analysis.rank_features, g.features.assign(hook=g.truth["x1"] > 0), "hook"),
    ),
    "simulate_study": ("likelihood", _simulation),
    "fit_drift": ("likelihood", lambda g: partial(analysis.fit_drift, g.trials)),
    "fit_hierarchical": (
        "likelihood",
        lambda g: partial(analysis.fit_hierarchical, g.trials, g.truth.drop(columns="log_drift")),
    ),
    "fit_diffusion": ("likelihood", lambda g: partial(analysis.fit_diffusion, g.trials, workers=ONE)),
    "check_fit": (
        "likelihood",
        lambda g: partial(analysis.check_fit, g.trials, analysis.fit_drift(g.trials)),
    ),
    "split_half": ("likelihood", lambda g: partial(analysis.split_half, g.trials)),
    "fit_profiles": ("likelihood", lambda g: partial(analysis.fit_profiles, g.trials)),
    "study_pilot": ("likelihood", lambda g: partial(analysis.study_pilot, g.trials)),
}


def cpu_s(work: Callable[[], object]) -> float:
    """The least of as many runs as fit into a fifth of a second."""
    times_s: list[float] = []
    while sum(times_s) < 0.2:
        began = time.process_time()
        work()
        times_s.append(time.process_time() - began)
    return min(times_s)


def measure(folder: Path, _size: Size, wanted: set[str]) -> Iterator[Result]:
    if missing := set(analysis.__all__) - CASES.keys() - COMMANDS.keys() - NOT_WORK:
        raise SystemExit(f"No case for analysis.{', '.join(missing)}")
    with TemporaryDirectory() as home:
        for name, (floor, _) in CASES.items():
            if not wanted or name in wanted:
                cost = run(sys.executable, "-m", __name__, name, folder, home=Path(home))
                work_s, floor_s = json.loads(cost.output)
                yield Result(name, work_s, cost.peak_mb, floor, floor_s)


if __name__ == "__main__":
    floor, prepare = CASES[sys.argv[1]]
    given = Given(Path(sys.argv[2]))
    prepare(Given(given.folder.with_name("small")))()
    work_s = cpu_s(prepare(given))
    if floor == "likelihood":  # On a slice, so that the floor's memory is not taken for the function's.
        n_trials, given.trials = len(given.trials), given.trials.head(20_000)
        floor_s = cpu_s(given.likelihood()) * n_trials / len(given.trials)
    else:
        floor_s = cpu_s(getattr(given, floor)())
    print(json.dumps([work_s, floor_s]))
