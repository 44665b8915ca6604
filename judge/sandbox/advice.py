"""What each level gives, and how to reach one that this host refuses."""

from pathlib import Path

from judge.model.run import Isolation

GIVES = {
    Isolation.NAMESPACES: "programs see only the toolchains and their own folder, and no other process",
    Isolation.LANDLOCK: "programs can read only the toolchains and their own folder, and have no network",
    Isolation.LIMITS: "programs are held to their limits, but can read and change your files and use the network",
}

# A kernel setting, the value that stands in the way, the value that helps, and what it means.
_SETTINGS = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0", "AppArmor keeps ordinary users from using namespaces"),
    ("kernel.unprivileged_userns_clone", "0", "1", "user namespaces are switched off for ordinary users"),
    ("user.max_user_namespaces", "0", "10000", "user namespaces are switched off"),
)


def remedy(level: Isolation, root: Path = Path("/")) -> str:
    """Says how to get a level that failed on the host whose files lie at `root`."""
    if not (root / "proc/sys/kernel").is_dir():
        return "grade on Linux: a virtual machine, a container or WSL 2 will do"
    if level is Isolation.LANDLOCK:
        return "use Linux 5.13 or later on x86-64 or AArch64, with landlock in the kernel's lsm= list"
    if (root / ".dockerenv").exists() or (root / "run/.containerenv").exists():
        return (
            "containers forbid namespaces by default: run the judge outside this one, or start it with "
            "--security-opt for each of seccomp=unconfined, apparmor=unconfined and systempaths=unconfined"
        )
    for name, bad, good, meaning in _SETTINGS:
        setting = root / "proc/sys" / name.replace(".", "/")
        if setting.is_file() and setting.read_text().strip() == bad:
            return f"{meaning}; an administrator can lift that for all programs with: sysctl {name}={good}"
    return "ask an administrator to allow user namespaces; `unshare -Urnpf --mount-proc true` must succeed"
