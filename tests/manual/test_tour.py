"""Follows the tour and the other pages' examples, with the installation in $HOOKED_BIN or else this one."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import Request, urlopen

import pandas as pd

from tests.servers import environment, free_ports

TOUR = Path(__file__).parents[2] / "docs" / "tour.md"
BIN = Path(os.environ.get("HOOKED_BIN") or Path(sys.executable).parent)


def fetch(url, body=None):
    request = Request(url, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urlopen(request, timeout=120) as response:
        return response.read()


def check_the_game(site):
    page = fetch(f"{site}/play/demo/?lang=nl").decode()
    assert "Ken je dit nummer?" in page
    linked = re.findall(r'"(/static/[^"]+)"', page)
    assert linked
    assert all(fetch(site + path) for path in linked)
    step = json.loads(fetch(f"{site}/api/experiments/demo/players", {"consent": True}))["next"]
    assert len(fetch(urljoin(site, step["excerpt_url"]))) > 50_000
    assert b"password" in fetch(f"{site}/admin/")


def test_the_tour(tmp_path):
    home, (port,) = tmp_path / "a home with spaces", free_ports(1)
    site = f"http://127.0.0.1:{port}"
    env = environment(home, PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}")
    (_, demo), *blocks = re.findall(r"```(\w+)\n(.*?)```", TOUR.read_text(), re.DOTALL)
    script = "".join(code if kind == "sh" else f"python -c {shlex.quote(code)}\n" for kind, code in blocks)
    script += shlex.join(["python", "-P", str(Path(__file__).with_name("topics.py")), str(TOUR.parent)])

    options = {"env": env, "cwd": tmp_path, "text": True}
    with subprocess.Popen([*demo.split(), "--port", str(port)], stdout=subprocess.PIPE, **options) as server:
        try:
            assert server.stdout.readline().split() == ["Play:", f"{site}/play/demo/"]
            check_the_game(site)
            assert any(line.startswith("Report:") for line in server.stdout)
        finally:
            server.terminate()
    done = subprocess.run(["bash", "-exc", script], capture_output=True, **options)
    assert done.returncode == 0, done.stderr

    folder = home / "demo"
    for study in (".", "hooks", "pilot", "chorus", "style"):
        assert "data:image/svg+xml" in (folder / study / "report.html").read_text()
    assert "simulated" in (folder / "report.html").read_text()
    planted = pd.read_csv(folder / "planted.csv")
    assert (planted["planted"] - planted["estimate"]).abs().max() < 0.15
    assert pd.read_csv(folder / "versions.csv").loc[0, "song"] == "Greensleeves"
    styles = pd.read_csv(folder / "style" / "predictions.csv")
    assert (styles["artist"] == styles["predicted"]).mean() > 0.6
