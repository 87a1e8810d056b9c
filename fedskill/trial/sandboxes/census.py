"""Counts a program's processes and their memory, where there is a /proc to ask."""

import mmap
import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path


def census(leader: int) -> tuple[int, float]:
    """How many processes are in a session or descend from its leader, and their megabytes."""
    children: dict[int, list[int]] = defaultdict(list)
    pages = {}
    for name in filter(str.isdigit, os.listdir("/proc") if Path("/proc/self").exists() else ()):  # noqa: PTH208
        with suppress(OSError, IndexError):
            fields = Path(f"/proc/{name}/stat").read_bytes().rpartition(b")")[2].split()
            pid, parent, session = int(name), int(fields[1]), int(fields[3])
            pages[pid] = int(fields[21])
            children[leader if session == leader != pid else parent].append(pid)
    family = [leader]
    for member in family:
        family += children.pop(member, [])
    return len(family), sum(pages.get(member, 0) for member in family) * mmap.PAGESIZE / 2**20
