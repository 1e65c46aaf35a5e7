import hashlib
import os
import subprocess
import sys

import pytest

from analysis.files.cache import content_key
from analysis.files.errors import InputError
from analysis.files.parallel import Workers, map_files
from analysis.files.progress import listening


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_finishes_the_good_files_and_lists_the_bad(tmp_path, jobs):
    paths = [tmp_path / name for name in ("a", "gone", "b")]
    for path in paths[::2]:
        path.write_text(path.name)
    progress = []
    with listening(lambda *step: progress.append(step)):
        batch = map_files(content_key, paths, workers=Workers(jobs), label="Hashing")
    assert batch.done == [(path, hashlib.sha256(path.name.encode()).hexdigest()) for path in paths[::2]]
    assert progress[-1] == ("Hashing", 3, 3)
    with pytest.raises(InputError, match="gone: No such file"):
        batch.raise_failures()


def test_workers_do_not_run_a_plain_script_again(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from analysis.files.parallel import Workers, map_files\n"
        "print(map_files(abs, [-1, -2], workers=Workers(2)).done)"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "[(-1, 1), (-2, 2)]\n"


def test_a_worker_that_dies_gets_a_message():
    with pytest.raises(InputError, match="A worker process died"):
        map_files(os._exit, [1, 1], workers=Workers(2))
