"""The mixed model and the components against R's answers, and their speed beside lmerTest in one run.

    python -m benchmarks.mixed_model [--data DIR]

DIR holds `lmm/` and `pca/` cases, by default the simulated ones among the tests' fixtures. Timing needs
Rscript with lmerTest.
"""

import argparse
import json
import statistics
import subprocess
import time
import timeit
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.models.mixed import fit_lmm, select_lmm
from tests.analysis.models.r_answers import FIXTURES, check_components, check_mixed_model, check_ranking


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=FIXTURES)
    folder = parser.parse_args().data
    for topic, check in (("lmm", check_mixed_model), ("pca", check_components), ("ranking", check_ranking)):
        for path in sorted((folder / topic).glob("*.json")):
            check(path)
            print(f"{topic}/{path.stem}: agrees")

    case = json.loads((folder / "lmm/thesis_shape.json").read_text())
    table, alpha = folder / "lmm" / case["data"], case["step"]["alpha"]
    arguments = pd.read_csv(table), case["response"], case["predictors"], case["group"]
    formula = f"{case['response']} ~ {' + '.join(case['predictors'])} + (1 | {case['group']})"
    command = ["Rscript", str(Path(__file__).with_suffix(".R")), str(table), formula, str(alpha)]
    fit_s, select_s, *kept = subprocess.check_output(command, text=True).split()
    assert kept == select_lmm(*arguments, alpha).predictors
    for name, job, theirs_s in (
        ("fit", lambda: fit_lmm(*arguments), float(fit_s)),
        ("fit and selection", lambda: select_lmm(*arguments, alpha), float(select_s)),
    ):
        with threadpool_limits(1):
            ours_s = statistics.median(timeit.repeat(job, number=10, repeat=7, timer=time.process_time)) / 10
        print(
            f"{name}: {ours_s * 1e3:.1f} ms, lmerTest {theirs_s * 1e3:.0f} ms, {theirs_s / ours_s:.0f} times"
        )


if __name__ == "__main__":
    main()
