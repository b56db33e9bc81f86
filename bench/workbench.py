"""A topic's scratch folder, and the commands that it runs there."""

import json
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Optional, Union

PROGRAMS = Path(__file__).resolve().parent / "programs"
TIME_LIMIT_S = 300

Command = Sequence[Union[str, Path]]
Environment = Mapping[str, str]


class BenchError(Exception):
    """A command failed or gave a wrong result, so its timing would mean nothing."""


class Workbench:
    def __init__(self, build: Path, topic: str) -> None:
        self.build = build
        self.hookline = build / "bin/hookline"
        self.folder = build / "bench-scratch" / topic
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self._runs = 0
        # The figures are for default settings, whatever the caller's shell holds.
        self._environment = {name: value for name, value in os.environ.items()
                             if not name.startswith(("HOOKLINE", "DR_HOOK", "OMP_"))}

    def run(self, command: Command, env: Optional[Environment] = None) -> str:
        """Returns the command's standard output."""
        shown = shlex.join(map(str, command))
        try:
            done = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL,
                                  env={**self._environment, **(env or {})}, timeout=TIME_LIMIT_S,
                                  capture_output=True, text=True, errors="replace")
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BenchError(f"{shown}: {error}") from error
        if done.returncode != 0:
            raise BenchError(f"{shown} ended with status {done.returncode}\n{done.stderr[-2000:]}")
        return done.stdout

    def start(self, command: Command,
              env: Optional[Environment] = None) -> "subprocess.Popen[str]":
        """For a command that runs beside others. Its input and output are pipes."""
        return subprocess.Popen(command, cwd=self.folder, env={**self._environment, **(env or {})},
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def succeeds(self, command: Command) -> bool:
        try:
            self.run(command)
        except BenchError:
            return False
        return True

    def wall_ms(self, command: Command) -> float:
        started = time.perf_counter()
        self.run(command)
        return (time.perf_counter() - started) * 1e3

    def compile_c(self, output: str, sources: Sequence[str], *flags: str) -> Path:
        """Builds files from bench/programs."""
        self.run(["gcc", "-O2", "-g", "-D_GNU_SOURCE", *(PROGRAMS / name for name in sources),
                  *flags, "-o", output])
        return self.folder / output

    def recorder(self, *options: str) -> tuple[Command, Path]:
        """Returns the words that record a command without merging, and the new run's folder."""
        self._runs += 1
        run = self.folder / f"run-{self._runs}"
        return [self.hookline, "run", "--quiet", "-o", run, *options, "--"], run

    def report(self, run: Path) -> Any:
        return json.loads(self.run([self.hookline, "report", run, "--format", "json"]))
