"""Principal components of a correlation matrix, counted by parallel analysis and rotated by varimax."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.files.display import Block, Displayed
from analysis.files.errors import InputError
from analysis.files.progress import warn
from analysis.models.columns import is_constant, numbers
from analysis.models.random_intercept import Floats

NOISE_DRAWS = 100
NOISE_PERCENTILE = 95
# Shrinks the correlations that predict a missing value, which are singular with more variables than rows.
RIDGE = 0.1


@dataclass(frozen=True, eq=False)
class Scoring:
    """All that is needed to score new rows. Every table is indexed by variable."""

    means: pd.Series[float]
    sds: pd.Series[float]
    correlations: pd.DataFrame
    weights: pd.DataFrame

    def standardise(self, data: pd.DataFrame) -> pd.DataFrame:
        """z-scores, with a missing value replaced by its expectation given the rest of its row."""
        z = (numbers(data, list(self.means.index)) - self.means.to_numpy()) / self.sds.to_numpy()
        correlations = self.correlations.to_numpy()
        missing = np.isnan(z)
        for gaps in np.unique(missing[missing.any(axis=1)], axis=0):
            rows, seen = (missing == gaps).all(axis=1), ~gaps
            known = correlations[np.ix_(seen, seen)] + RIDGE * np.eye(seen.sum())
            z[np.ix_(rows, gaps)] = z[np.ix_(rows, seen)] @ np.linalg.solve(
                known, correlations[np.ix_(seen, gaps)]
            )
        return pd.DataFrame(z, index=data.index, columns=self.means.index)

    def scores(self, data: pd.DataFrame) -> pd.DataFrame:
        return self.standardise(data) @ self.weights


@dataclass(frozen=True, repr=False, eq=False)
class Components(Displayed):
    loadings: pd.DataFrame
    """Variables × components, in order of falling variance, each column with a positive sum."""
    scores: pd.DataFrame
    """Rows × components, with mean 0 and SD 1."""
    eigenvalues: Floats
    """All of the correlation matrix's, falling."""
    noise_eigenvalues: Floats | None
    """What parallel analysis compared them with, if it chose the number of components."""
    dropped: dict[str, str]
    """Variables that were left out, each with the reason."""
    scoring: Scoring

    def _summary(self) -> list[Block]:
        variables, components = self.loadings.shape
        share = (self.loadings.to_numpy() ** 2).sum() / variables
        return [
            f"{components} varimax components of {variables} variables over {len(self.scores):,} rows, "
            f"{share:.0%} of the variance",
            *(f"Left out: {name} {reason}" for name, reason in self.dropped.items()),
            self.loadings.round(2),
        ]


def fit_components(data: pd.DataFrame, n_components: int | None = None, *, seed: int = 0) -> Components:
    """Rotated principal components of every column of `data` (Van Balen 2016, section 8.2.4).

    Loadings are eigenvectors × √eigenvalue. With `n_components` None, components are kept while their
    eigenvalue beats the 95th percentile of normal noise with the same shape and gaps (Horn 1965); that can be
    none. Correlations use the rows where both variables are present. Constant and duplicated variables are
    left out, since a copy would count as a component of its own.
    """
    if len(data) < 3:
        raise InputError(f"data: components need at least 3 rows, not {len(data)}")
    names, values, dropped = _usable(data)
    for name, reason in dropped.items():
        warn(f"{name} {reason}, and is left out of the components")
    eigenvalues, vectors = spectrum(values)
    noise = None
    if n_components is None:
        noise = _noise_eigenvalues(~np.isnan(values), np.random.default_rng(seed))
        n_components = int(np.cumprod(eigenvalues > noise + 1e-9).sum())
    elif not 1 <= n_components <= (rank := int((eigenvalues > 1e-9).sum())):
        raise InputError(
            f"data: {len(values)} rows of {len(names)} usable variables allow 1 to {rank} components, "
            f"not {n_components}"
        )
    loadings = varimax(vectors[:, :n_components] * np.sqrt(eigenvalues[:n_components]))
    labels = [f"RC{number + 1}" for number in range(n_components)]
    scoring = Scoring(
        means=pd.Series(np.nanmean(values, axis=0), names),
        sds=pd.Series(np.nanstd(values, axis=0, ddof=1), names),
        correlations=pd.DataFrame((vectors * eigenvalues) @ vectors.T, names, names),
        weights=pd.DataFrame(np.linalg.pinv(loadings).T, names, labels),
    )
    return Components(
        pd.DataFrame(loadings, names, labels), scoring.scores(data), eigenvalues, noise, dropped, scoring
    )


def spectrum(values: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues, falling, and the eigenvectors of the columns' correlations."""
    eigenvalues, vectors = np.linalg.eigh(_correlations(values))
    return eigenvalues[::-1].clip(min=0), vectors[:, ::-1]


def varimax(loadings: Floats, *, tolerance: float = 1e-9) -> Floats:
    """Kaiser-normalised varimax (Kaiser 1958), sorted by falling variance and signed to sum above 0."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    unit = loadings / np.maximum(lengths, 1e-12)
    rotation = np.eye(loadings.shape[1])
    for step in range(5000 if loadings.shape[1] > 1 else 0):
        rotated = unit @ rotation
        squares = rotated * rotated
        # The usual iteration swings for ever between two equal clusters; damping settles it.
        damping = 0.0 if step < 50 else 0.25
        left, _, right = np.linalg.svd(unit.T @ (rotated * (squares - squares.mean(axis=0) + damping)))
        rotation, before = left @ right, rotation
        if np.abs(rotation - before).max() < tolerance:
            break
    rotated = loadings @ rotation
    rotated = rotated[:, np.argsort(-(rotated**2).sum(axis=0), kind="stable")]
    return np.where(rotated.sum(axis=0) < 0, -rotated, rotated)


def _usable(data: pd.DataFrame) -> tuple[list[str], Floats, dict[str, str]]:
    names = list(data.columns)
    values = numbers(data, names)
    table = pd.DataFrame(values)
    present = table.count().to_numpy()
    constant = is_constant(table.mean().to_numpy(), table.std().to_numpy())
    candidates = np.flatnonzero((present >= 3) & ~constant)
    dropped = {
        name: "has fewer than 3 values" if present[index] < 3 else "is constant"
        for index, name in enumerate(names)
        if index not in candidates
    }
    copies = np.triu(np.abs(_correlations(values[:, candidates])) > 1 - 1e-10, k=1)
    for copy in np.flatnonzero(copies.any(axis=0)):
        dropped[names[candidates[copy]]] = f"duplicates {names[candidates[copies[:, copy].argmax()]]}"
    kept = [index for index, name in enumerate(names) if name not in dropped]
    if not kept:
        raise InputError("data: no column varies, so there are no components")
    return [names[index] for index in kept], values[:, kept], dropped


def _correlations(values: Floats) -> Floats:
    """Products are summed where both columns are present, so a gap counts as unknown rather than average."""
    present = ~np.isnan(values)
    centred = np.where(present, values, 0.0)
    return _cosines((centred - centred.sum(axis=0) / present.sum(axis=0).clip(min=1)) * present, present)


def _cosines(centred: Floats, present: NDArray[np.bool_]) -> Floats:
    products = centred.T @ centred
    squares = products.diagonal()[:, None] if present.all() else (centred**2).T @ present
    return np.asarray(products / np.sqrt(squares * squares.T).clip(min=1e-300))


def _noise_eigenvalues(present: NDArray[np.bool_], random: np.random.Generator) -> Floats:
    """One triangle stands for all complete rows, as its products are distributed as theirs (Bartlett).

    Centring would cost the noise one row.
    """
    width, gapped = present.shape[1], present[~present.all(axis=1)]
    complete = max(len(present) - len(gapped) - 1, 0)
    places = np.arange(min(complete, width))
    known = np.vstack([np.ones((len(places), width), bool), gapped])

    def draw() -> Floats:
        rows = random.standard_normal(known.shape) * known
        rows[places] = np.triu(rows[places], 1)
        rows[places, places] = np.sqrt(random.chisquare(complete - places))
        return np.linalg.eigvalsh(_cosines(rows, known))[::-1]

    return np.asarray(np.percentile([draw() for _ in range(NOISE_DRAWS)], NOISE_PERCENTILE, axis=0)).clip(
        min=0
    )
