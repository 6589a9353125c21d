"""What `make build` says on a computer that it cannot build on, and what the extras may bring."""

import runpy
import shutil
import subprocess
import sys

import pytest
from packaging.requirements import Requirement
from support import ROOT


def check_system(folder, ros, python, machine):
    """With nothing on the path but `uname`."""
    (folder / "uname").write_text(f"#!/bin/sh\necho Linux {machine}\n")
    (folder / "uname").chmod(0o755)
    command = [shutil.which("bash"), ROOT / "scripts/check_system.sh", ros, python]
    done = subprocess.run(command, env={"PATH": str(folder)}, capture_output=True, text=True)
    assert done.returncode == 1
    return done.stderr


def test_whatever_is_missing_comes_as_one_apt_line(tmp_path):
    assert check_system(tmp_path, "jazzy", "/bin/false", "aarch64").splitlines()[-1].split() == [
        *("sudo", "apt", "install", "build-essential", "cmake", "python3-venv", "python3-dev"),
        "python3-colcon-common-extensions",
    ]
    assert check_system(tmp_path, "pypi", sys.executable, "x86_64").endswith("install build-essential cmake\n")


def test_arm_needs_a_ros_of_its_own(tmp_path):
    assert "x86-64 Linux only" in check_system(tmp_path, "pypi", sys.executable, "aarch64")


@pytest.mark.parametrize("extra", ["paper", "train", "synthesis"])
def test_no_extra_lets_pip_upgrade_numpy_past_that_of_ros(extra):
    lines = (ROOT / f"requirements/{extra}.txt").read_text().splitlines()
    (numpy,) = [Requirement(line) for line in lines if line.startswith("numpy")]
    assert "2.0" not in numpy.specifier
    assert numpy.marker.evaluate({"python_version": "3.12"})


def test_uv_looks_where_pip_would_or_leaves_the_install_to_pip():
    script = runpy.run_path(ROOT / "scripts/install.py")

    def options(*lines):
        return script["uv_options"](script["pip_settings"]("\n".join(lines)))

    assert options(":env:.index-url='file:///b'", "global.index-url='file:///a'", r"install.find-links='\n/c\n/d'") == [
        *("--index-url=file:///b", "--find-links=/c", "--find-links=/d", "--index-strategy=unsafe-best-match")
    ]
    assert options("global.no-index='true'") is None
    assert options("global.index-url='https://me:secret@localhost'") is None
