"""Runs the commands of the manual, each page in a folder of its own and in the page's order."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TUTORIAL = ROOT / "docs" / "tutorial.md"
FEW_PHOTONS = "2000"
# What a command costs beyond its photons, cut down for the test.
CHEAPER = {
    "examples/table.yaml": ["-n", "32"],
    "examples/skin_spectrum.yaml": ["-n", "200"],
    "examples/gratings/cones.yaml": ["--set", "sweep=null"],
}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)


def commands(block):
    """The words of each line that starts turbid, alone or under the plain `mpirun -np N`."""
    lines = block.replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True) for line in lines if re.match(r"(mpirun -np \d+ )?turbid ", line)]


def without_launcher(words):
    return words[words.index("turbid") :]


def shell_commands(page):
    return [words for language, block in blocks(page) if language == "sh" for words in commands(block)]


def runnable(page):
    """The rule for skipping: a command runs only if its input is in examples/, built in, or named by an earlier one.

    That leaves out the reader's own files. Lines for a cluster or for another program do not start as `commands` asks.
    """
    made = set()
    for words in map(without_launcher, shell_commands(page)):
        source = words[2] if len(words) > 2 else ""
        if source.startswith(("examples/", "--bench")) or source in made:
            made |= {*words[3:], Path(source).stem + ".h5"}
            yield words


def with_few_photons(words):
    if words[1] == "run":
        # Scaling keeps the ranges of --first-photon apart and the order of two counts.
        counts = [i + 1 for i, word in enumerate(words) if word in ("-n", "--first-photon")]
        words = [str(min(int(float(word)) // 1000, 10000)) if i in counts else word for i, word in enumerate(words)]
        words += [] if "-n" in words else ["-n", FEW_PHOTONS]
    return words + (CHEAPER.get(words[2], []) if words[1] in ("run", "grating") else [])


def run(words):
    environment = os.environ | {
        "PATH": os.environ["TURBID_BUILD"] + os.pathsep + os.environ["PATH"],
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }
    done = subprocess.run(["timeout", "120", *words], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, f"{shlex.join(words)}\n{done.stderr}"
    if "-o" in words:
        assert Path(words[words.index("-o") + 1]).stat().st_size > 0
    return done.stdout


def save_scene(block):
    name, base = re.match(r"# (\S+)(?: is (\S+) and these lines)?\n", block).groups()
    Path(name).write_text((Path(base).read_text() if base else "") + block)


def test_the_tutorial_runs_as_written_and_prints_what_it_shows():
    ran, printed = 0, []
    for language, block in blocks(TUTORIAL):
        if language == "yaml":
            save_scene(block)
        elif language == "python":
            exec(block, {})
        elif language == "sh":
            assert len(commands(block)) == len(block.splitlines())
            for words in commands(block):
                printed = run(words if shutil.which("mpirun") else without_launcher(words)).splitlines()
                ran += 1
        else:
            assert [line for line in block.splitlines() if line != "..." and line not in printed] == []
    assert ran >= 13


GUIDES = [page for page in sorted(TUTORIAL.parent.glob("*.md")) if page != TUTORIAL and any(runnable(page))]


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_the_commands_of_a_guide_run(page, examples):
    Path("examples").symlink_to(examples)
    for words in runnable(page):
        run(with_few_photons(words))


def test_the_rule_for_skipping_leaves_most_commands():
    assert len(GUIDES) >= 20
    assert sum(len(list(runnable(page))) for page in GUIDES) >= 80


def test_the_whole_scenes_on_the_pages_are_valid():
    pages = sorted(TUTORIAL.parent.glob("*.md"))
    scenes = [block for page in pages for _, block in blocks(page) if re.match(r"units: [mc]m\n", block)]
    assert len(scenes) >= 2
    for scene in scenes:
        Path("scene.yaml").write_text(scene)
        assert "memory per rank" in run(["turbid", "check", "scene.yaml"])
