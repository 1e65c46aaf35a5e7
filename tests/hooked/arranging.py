"""Short ways to bring a study into a state, for tests and benchmarks."""

from hooked.experiments.operations import change, found_or_new
from hooked.research import totals


def set_parameters(slug, values):
    """The experiment is made if need be."""
    change(experiment := found_or_new(slug), values)
    return experiment


def count_all():
    """Bring the totals up to date, as after storing many trials at once."""
    while totals.update_totals(10 * totals.BATCH_TRIALS):
        pass
