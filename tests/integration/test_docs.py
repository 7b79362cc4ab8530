"""The manual's examples, run as they stand. One that needs hardware, a cluster or big data is fenced as `text`."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from encoders.writers import write_recording
from eval.sim.ride import SECOND_RIDE
from eval.sim.scenes import Scene
from eval.sim.track import Track

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def rides(tmp_path_factory):
    folder, scene = tmp_path_factory.mktemp("rides"), Scene.along(Track.winding(25, 4), 4)
    write_recording(scene.ride(), folder / "first.bag")
    write_recording(scene.ride(SECOND_RIDE), folder / "second.bag")
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:sh|python)")], ids=lambda page: page.stem)
def test_the_examples_of_a_page_run(page, rides, cli, tmp_path):
    for ride in rides.iterdir():
        (tmp_path / ride.name).symlink_to(ride)
    for table in blocks(page, "toml"):
        (tmp_path / ("sweep.toml" if "routes" in table else "mirror.toml")).write_text(table)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program in ("kenyon", "make", "source")
        if program == "kenyon":
            cli(*arguments)
    script = "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    assert len(list(tmp_path.iterdir())) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
