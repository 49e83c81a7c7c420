"""Builds the C library and the command with make, and adds them to the wheel that pip installs."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def make_defaults() -> list[str]:
    """What make is told, unless the environment says otherwise."""
    words = []
    if "-j" not in os.environ.get("MAKEFLAGS", ""):
        words.append(f"-j{len(os.sched_getaffinity(0))}")
    if "NVCC" not in os.environ:
        words.append("NVCC=")
    if not ("MPICC" in os.environ or "MPI_LIBS" in os.environ or shutil.which("mpicc")):
        words.append("MPICC=")
    return words


def build_native(source: str, build: str) -> Path:
    if not shutil.which("make"):
        sys.exit("Building turbid needs GNU make and a C compiler: see docs/install.md.")
    if subprocess.call(["make", f"BUILD={build}", *make_defaults(), "native"], cwd=source) != 0:
        sys.exit("make could not build turbid. The cause is above, and docs/install.md lists what it needs.")
    return Path(build, "native")


class MakeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("turbid's compiled files must lie in the installed package: install it without -e.")
        # A new folder each time, since make would not notice that a variable has changed.
        self.build = tempfile.TemporaryDirectory(prefix="turbid-")
        # `make wheel` has compiled them already.
        native = Path(os.environ.get("TURBID_NATIVE") or build_native(self.root, self.build.name))
        for file in native.iterdir():
            build_data["force_include"][str(file)] = f"turbid/{file.name}"
        # ctypes ties the package to no version of Python.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.build.cleanup()
