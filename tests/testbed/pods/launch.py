"""launch.py PLAN: become a container's process. Run it as root, in new mount, PID and UTS namespaces.

PLAN is a JSON file that container.py writes. Every mount ends with the process.
"""

import ctypes
import json
import os
import socket
import stat
import sys
from pathlib import Path

READ_ONLY, REMOUNT, BIND = 1, 32, 4096
NO_NEW_PRIVILEGES, PIVOT_ROOT, DETACH = 38, 155, 2
DEVICES = ("null", "zero", "random", "urandom")
LINKS = {"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}
LIBC = ctypes.CDLL(None, use_errno=True)


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    if LIBC.mount(source.encode(), target.encode(), kind.encode(), flags, options.encode()) != 0:
        raise OSError(ctypes.get_errno(), f"cannot mount {source} on {target}")


def pivot_root(root: str) -> None:
    """Unlike after a chroot, a process that outlives its pod keeps its mounts when the pod's folder is deleted."""
    os.chdir(root)
    if LIBC.syscall(PIVOT_ROOT, b".", b".") != 0 or LIBC.umount2(b".", DETACH) != 0:
        raise OSError(ctypes.get_errno(), f"cannot make {root} the root")
    os.chdir("/")


def inside(root: str, path: str) -> Path:
    """The place of `path` below `root`. Debian's /var/run is an absolute link, which would lead out of it."""
    return Path(root + ("/run" + path.removeprefix("/var/run") if path.startswith("/var/run/") else path))


def bind(source: str, target: Path) -> None:
    if Path(source).is_dir():
        target.mkdir(parents=True, exist_ok=True)
    elif not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch()
    mount(source, str(target), flags=BIND)


def mount_system_folders(root: str) -> None:
    mount("proc", f"{root}/proc", "proc")
    mount("tmpfs", f"{root}/dev", "tmpfs", options="mode=755")
    for device in DEVICES:
        bind(f"/dev/{device}", Path(root, "dev", device))
    for name, target in LINKS.items():
        Path(root, "dev", name).symlink_to(target)
    Path(root, "dev/shm").mkdir()
    mount("tmpfs", f"{root}/dev/shm", "tmpfs", options="size=64m")


def mount_privileged_folders(root: str) -> None:
    """What Open vSwitch and QEMU need. The machine's disks, /dev/kvm and cgroups stay out of reach."""
    for device in ("full", "net/tun"):
        path = Path(root, "dev", device)
        path.parent.mkdir(exist_ok=True)
        os.mknod(path, stat.S_IFCHR, Path("/dev", device).stat().st_rdev)
        path.chmod(0o666)
    Path(root, "dev/pts").mkdir()
    mount("devpts", f"{root}/dev/pts", "devpts", options="newinstance,ptmxmode=0666")
    Path(root, "dev/ptmx").symlink_to("pts/ptmx")
    mount("sysfs", f"{root}/sys", "sysfs", READ_ONLY)


def main(path: str) -> None:
    plan = json.loads(Path(path).read_text())
    # Until the container's own is mounted, /proc numbers this process as the node does.
    Path(path).with_name("pid").write_text(os.readlink("/proc/self"))
    scratch = plan["scratch"]
    root = f"{scratch}/root"
    mount("tmpfs", scratch, "tmpfs")
    for folder in ("root", "upper", "work"):
        Path(scratch, folder).mkdir()
    layers = ":".join(reversed(plan["layers"]))
    mount("overlay", root, "overlay", options=f"lowerdir={layers},upperdir={scratch}/upper,workdir={scratch}/work")
    mount_system_folders(root)
    if plan["privileged"]:
        mount_privileged_folders(root)

    # A parent is mounted before its children, and turns read-only only after their mount points were made.
    mounts = sorted(plan["mounts"], key=lambda each: str(each["target"]))
    for each in mounts:
        bind(each["source"], inside(root, each["target"]))
    read_only = [str(inside(root, each["target"])) for each in mounts if each["readOnly"]]
    for target in read_only + ([root] if plan["readOnlyRoot"] else []):
        mount("", target, flags=REMOUNT | BIND | READ_ONLY)

    socket.sethostname(plan["hostname"])
    pivot_root(root)
    os.setgroups(plan["groups"])
    os.setgid(plan["group"])
    os.setuid(plan["user"])
    LIBC.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    os.execvpe(plan["command"][0], plan["command"], plan["environment"])


if __name__ == "__main__":
    main(sys.argv[1])
