"""The machine's cores and memory."""

import contextlib
import functools
from pathlib import Path

_LARGEST_DEFAULT_MEMORY = 2 << 30


def cores() -> int:
    """As many as this process may use, also under a container's quota."""
    import loky

    return int(loky.cpu_count())


@functools.cache
def safe_memory() -> int:
    """A quarter of what the machine or the container has, and no more than 2 GiB."""
    import psutil  # type: ignore[import-untyped]

    limits: list[int] = [4 * _LARGEST_DEFAULT_MEMORY, psutil.virtual_memory().total]
    for file in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with contextlib.suppress(ValueError, OSError):
            limits.append(int(Path(file).read_text()))
    return min(limit for limit in limits if limit > 0) // 4
