"""Ratcliff's (1978) two-boundary diffusion model, solved by PyDDM: a cross-check on the LBA.

Evidence starts between boundaries at ±B and drifts, with noise of 1 per √second. The upper boundary is a yes
that did not fail verification, the lower any other answer, and a timeout has reached neither. Each section
has its own drift. Boundary, start and non-decision time are shared, so that drifts can be compared.
"""

from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.sparse import csr_array
from scipy.special import exprel
lazy import pyddm

from analysis.files.display import Block, Displayed
from analysis.files.errors import InputError
from analysis.files.parallel import Workers, map_files
from analysis.models.coded_trials import FAILED, NO, TIMEOUT, CodedTrials, code_trials

type Floats = NDArray[np.float64]

# Drift × B, which is half the log odds of ending at the upper boundary from the middle.
SOLVED_DRIFTS = np.sinh(np.linspace(-3, 3, 25))
FINE_DRIFTS = np.sinh(np.linspace(-3, 3, 601))
SUMMED_DRIFTS = FINE_DRIFTS[::3]  # for the evidence
# A weak prior on the same scale keeps a section that everyone or no one knows finite.
DRIFT_PRIOR_SD = 2.0
LOG_PRIOR = -((SOLVED_DRIFTS / DRIFT_PRIOR_SD) ** 2) / 2
GUESS_SHARE = 0.02
STEPS_IN_MEDIAN, MOST_STEPS = 100, 2000
SPACE_STEPS = 400
# B, in √(median time), and the start, as a share of the way to the upper boundary.
BOUND_RATIO, START_STEP = 1.25, 0.15
FIRST_GRID = tuple(product(0.7 * BOUND_RATIO ** np.arange(8), START_STEP * np.arange(-2, 3)))


@dataclass(frozen=True, repr=False)
class DiffusionFit(Displayed):
    """`sections` has the columns of `hooked drift`, then `drift` and `drift_se` in evidence per second.

    A diffusion's drift has a sign, so it has no logarithm. Its `log_drift` is the log of the rate of
    recognition that the drift gives: it orders sections as the drift does, on a scale of its own.
    """

    sections: pd.DataFrame
    parameters: dict[str, float]
    notes: list[str]
    removed: dict[str, int]

    def _summary(self) -> list[Block]:
        parameters = ", ".join(f"{name} {value:.3g}" for name, value in self.parameters.items())
        return [
            f"Diffusion model: {parameters}",
            *self.notes,
            self.sections,
        ]


class Counts(NamedTuple):
    """Trials by section, and by ending (upper, lower, timeout) and time step."""

    table: csr_array
    step_s: float
    n_steps: int
    limit_s: float


class Candidate(NamedTuple):
    log_evidence: float
    delay_steps: int
    log_likelihood: Floats  # sections × SOLVED_DRIFTS


def fit_diffusion(
    trials: pd.DataFrame, *, all_trials: bool = False, workers: Workers = Workers(), source: str = "trials"
) -> DiffusionFit:
    """Search a grid of boundaries and starts in parallel, then a finer one, with drifts integrated out."""
    if find_spec("pyddm") is None:
        raise InputError(
            "The diffusion model needs PyDDM, which needs a C compiler: pip install 'pyddm>=0.9'"
        )
    coded = code_trials(trials, all_trials=all_trials, source=source)
    counts = _count(coded)
    (bound, start), _ = _best(counts, list(FIRST_GRID), workers)
    notes = []
    if bound in (FIRST_GRID[0][0], FIRST_GRID[-1][0]):
        notes.append(
            "The diffusion's boundary is at the end of the range searched, so the model fits poorly."
        )
    nearby = np.arange(-2, 3) / 3
    (bound, start), best = _best(
        counts, list(product(bound * BOUND_RATIO**nearby, start + START_STEP * nearby)), workers
    )

    bound *= np.sqrt(STEPS_IN_MEDIAN * counts.step_s)
    scaled, scaled_variance = _peaks(best.log_likelihood)
    log_drift = _log_rate(scaled, bound)
    variance = scaled_variance * ((_log_rate(scaled + 1e-4, bound) - log_drift) / 1e-4) ** 2
    from_mean = variance * (1 - 2 / len(variance)) + variance.mean() / len(variance)
    sections = coded.sections.assign(
        log_drift=log_drift,
        log_drift_se=np.sqrt(from_mean),
        drift=scaled / bound,
        drift_se=np.sqrt(scaled_variance) / bound,
        group=coded.groups(),
    )
    if (n_groups := sections["group"].max()) > 1:
        notes.append(
            f"Players and songs fall into {n_groups} unconnected groups, and the diffusion model takes every "
            "difference between their players for a difference between their songs."
        )
    parameters = {"bound": bound, "start": start, "non_decision_s": best.delay_steps * counts.step_s}
    return DiffusionFit(
        sections, {name: float(value) for name, value in parameters.items()}, notes, coded.removed
    )


def _log_rate(scaled: Floats, bound: float) -> Floats:
    """The chance of the upper boundary over the mean time to either, from the middle, for drift × B.

    It tends to drift / B for a well-known section, as the LBA's drift rate does, and stays positive.
    """
    return np.asarray(-np.log(2 * bound**2 * exprel(-2 * scaled)))


def _count(trials: CodedTrials) -> Counts:
    step_s = float(np.median(trials.rt_s[trials.outcome != TIMEOUT])) / STEPS_IN_MEDIAN
    step = np.rint(trials.rt_s / step_s)
    ending = np.select(
        [(trials.outcome == TIMEOUT) | (step >= MOST_STEPS), np.isin(trials.outcome, (FAILED, NO))], [2, 1], 0
    )
    step = np.minimum(step, MOST_STEPS - 1).astype(int)
    n_steps = int(step.max()) + 1
    table = csr_array(
        (np.ones(len(step)), (trials.section, ending * n_steps + step)),
        shape=(len(trials.sections), 3 * n_steps),
    )
    return Counts(table, step_s, n_steps, float(np.median(trials.limit_s)))


def _best(
    counts: Counts, grid: list[tuple[float, float]], workers: Workers
) -> tuple[tuple[float, float], Candidate]:
    batch = map_files(partial(_try, counts), grid, workers=workers, label="Fitting the diffusion model")
    batch.raise_failures()
    return max(batch.done, key=lambda done: done[1].log_evidence)


def _try(counts: Counts, point: tuple[float, float]) -> Candidate:
    """The best non-decision time for one boundary and start. Time is in medians, which suits any pace."""
    bound, start = point
    dt = 1 / STEPS_IN_MEDIAN
    raced = np.empty((3, counts.n_steps, len(SOLVED_DRIFTS)))
    for column, drift in enumerate(SOLVED_DRIFTS):
        model = pyddm.Model(
            drift=pyddm.DriftConstant(drift=drift / bound),
            bound=pyddm.BoundConstant(B=bound),
            IC=pyddm.ICPointRatio(x0=start),
            overlay=pyddm.OverlayNone(),
            dx=bound / SPACE_STEPS,
            dt=dt,
            T_dur=counts.n_steps * dt,
        )
        solution = model.solve()
        ended = np.array([solution.pdf(choice)[: counts.n_steps] for choice in ("correct", "error")]) * dt
        raced[:, :, column] = [*ended, np.maximum(1 - ended.sum(axis=0).cumsum(), 0)]

    guessed = np.array([0.5, 0.5, 0.05])[:, None, None] * GUESS_SHARE
    guessed[:2] *= counts.step_s / counts.limit_s
    candidates = []
    for delay in range(0, STEPS_IN_MEDIAN * 2 // 3, 5):
        # Before evidence starts, the chances are those at time 0.
        delayed = raced[:, np.maximum(np.arange(counts.n_steps) - delay, 0)]
        log_chance = np.log((1 - GUESS_SHARE) * delayed + guessed).reshape(-1, len(SOLVED_DRIFTS))
        log_likelihood = counts.table @ log_chance
        candidates.append(Candidate(float(_log_evidence(log_likelihood).sum()), delay, log_likelihood))
    return max(candidates, key=lambda candidate: candidate.log_evidence)


def _log_posterior(log_likelihood: Floats) -> CubicSpline:
    """But for guesses the log likelihood is a parabola in the drift, so a coarse spline is close."""
    return CubicSpline(SOLVED_DRIFTS, log_likelihood + LOG_PRIOR, axis=1)


@cache
def _refining() -> Floats:
    """A spline is linear in its values, so this matrix takes all sections to `SUMMED_DRIFTS`."""
    return np.asarray(CubicSpline(SOLVED_DRIFTS, np.eye(len(SOLVED_DRIFTS)), axis=1)(SUMMED_DRIFTS))


def _log_evidence(log_likelihood: Floats) -> Floats:
    solved = log_likelihood + LOG_PRIOR
    top = solved.max(axis=1)
    fine = ((solved - top[:, None]) @ _refining()).astype(np.float32)
    peak = fine.max(axis=1)
    fine -= peak[:, None]
    # Far below the peak it would underflow, which is slow.
    shares = np.exp(np.maximum(fine, -60, out=fine), out=fine)
    return np.asarray(top + peak + np.log(shares @ np.gradient(SUMMED_DRIFTS).astype(np.float32)))


def _peaks(log_likelihood: Floats) -> tuple[Floats, Floats]:
    """Each section's most probable drift × B, and its variance from the curvature there."""
    spline = _log_posterior(log_likelihood)
    best = spline(FINE_DRIFTS).argmax(axis=1)
    slope, bend = (spline(FINE_DRIFTS, order)[np.arange(len(best)), best] for order in (1, 2))
    variance = 1 / np.maximum(-bend, DRIFT_PRIOR_SD**-2)
    spacing = np.gradient(FINE_DRIFTS)[best]
    return FINE_DRIFTS[best] + np.clip(slope * variance, -spacing, spacing), variance
