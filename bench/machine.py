"""The facts about this machine that a reader of the figures needs."""

import os
import platform
import re
from pathlib import Path


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = model[1] if model else platform.machine()
    return (f"{processor}, {core_count()} cores, Linux {platform.release()}, "
            f"load {os.getloadavg()[0]:.1f} at the start")
