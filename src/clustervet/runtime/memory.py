"""How much memory the process can still take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By the controller's name, which is empty in version 2: the limit, the use, and the part that can be reclaimed.
_ACCOUNTS = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def free_memory() -> int:
    """In bytes. psutil sees the whole machine, of which a container or a batch job may have only a share."""
    import psutil

    return max(0, min([int(psutil.virtual_memory().available), *_room_in_control_groups()]))


def _room_in_control_groups() -> Iterator[int]:
    """What is left under each limit of Linux's on this process: its own group's, and those above it."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in _ACCOUNTS:
            group = Path(path.lstrip("/"))
            for level in (group, *group.parents):
                with suppress(OSError, ValueError):  # a level that is hidden, or whose limit is "max"
                    yield _room(_GROUPS / controller / level, *_ACCOUNTS[controller])


def _room(folder: Path, limit: str, used: str, reclaimable: str) -> int:
    room = int((folder / limit).read_text())
    with suppress(OSError):  # some sandboxes show only the limit
        room -= int((folder / used).read_text())
        room += int(
            dict(map(str.split, (folder / "memory.stat").read_text().splitlines())).get(reclaimable, 0)
        )
    return room
