"""A login host and two nodes on one machine, on a network that leads nowhere else.

Each has its own name, sockets and /dev/shm; the nodes' monotonic clocks differ.
All that runs there ends with the login host's first process.
"""

import concurrent.futures
import contextlib
import os
import pathlib
import subprocess

import pytest

import harness

ADDRESSES = {"login": "192.0.2.10", "node1": "192.0.2.1", "node2": "192.0.2.2"}
NODES = ["node1", "node2"]
SECONDS_AHEAD = {"node1": 1000, "node2": 500000}

OWN_HOST = ["unshare", "--net", "--uts", "--mount", "--time", "--fork", "--kill-child"]

ENVIRONMENT = {
    **harness.ENVIRONMENT,
    "PATH": f"{harness.HOOKLINE.parent}:{os.environ['PATH']}:/usr/sbin",
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_oob_tcp_if_include": "eth0",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    # Over TCP, MPICH 4.0 may hang in MPI_Finalize. So the nodes share System V memory.
    "UCX_TLS": "self,sysv",
    "UCX_KEEPALIVE_INTERVAL": "inf",
}

# The shell reaps orphans for as long as `cat` has its input.
BOOT_LOGIN = f"""
    hostname login
    mount --bind hosts /etc/hosts
    ip link add eth0 type bridge
    ip address add {ADDRESSES['login']}/24 dev eth0
    ip link set eth0 up
    ip link set lo up
    echo up
    cat
"""

BOOT_NODE = """
    hostname {name}
    mount -t tmpfs tmpfs /dev/shm
    ip address add {address}/24 dev eth0
    ip link set eth0 up
    ip link set lo up
"""

# Like ssh, it gives its words to a shell that knows nothing of the caller's variables. The ones
# that it sets stand for a site's own set-up.
AGENT = """#!/bin/sh
    while [ "${{1#-}}" != "$1" ]; do shift; done
    read -r pid < "{folder}/$1.pid" || exit 255
    shift
    exec env -i {variables} nsenter --all --target "$pid" setsid --wait sh -c "$*"
"""


class User:
    """Works on the login host, in a folder of their own."""

    def __init__(self, cluster, name):
        self.cluster, self.folder = cluster, cluster.folder / name
        self.folder.mkdir()

    def type(self, command, status=0):
        result = self.cluster.shell(command, folder=self.folder)
        assert status in (None, result.returncode), result.stderr
        return result

    def write(self, name, *lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        (self.folder / name).chmod(0o755)

    def read(self, name):
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def runs(self):
        """All of them; nothing hidden may be left beside them."""
        assert not list(self.folder.glob(".*"))
        return sorted({str(path.parent.relative_to(self.folder))
                       for path in self.folder.glob("**/*.rec")})

    def report(self, run, *words):
        return harness.report(self.folder / run, *words)

    def ranks(self, run):
        """The program and node of each rank of a run that lacks nothing."""
        document = self.report(run)
        assert not [note for note in document["notes"] if note["loud"]], document["notes"]
        assert [row["rank"] for row in document["ranks"]] == list(range(len(document["ranks"])))
        return [(row["program"], row["node"]) for row in document["ranks"]]


def on_both(program):
    return [(program, node) for node in NODES]


def only_child(pid):
    return harness.run("pgrep", "--parent", pid).stdout.strip()


def pid_on_login_host(pid):
    status = pathlib.Path(f"/proc/{pid}/status").read_text()
    return status.split("NSpid:")[1].splitlines()[0].split()[-1]


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        (folder / "bin").mkdir()
        self.environment = {**ENVIRONMENT, "PATH": f"{folder}/bin:{ENVIRONMENT['PATH']}"}
        self.agent = folder / "agent"
        self.pids = {}

    def on(self, host, folder):
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        return ["nsenter", "--all", "--target", self.pids[host], f"--wdns={folder}", "env", "-i",
                *variables]

    def shell(self, script, host="login", folder=None):
        return harness.run(*self.on(host, folder or self.folder), "bash", "-c", script, timeout=90)

    def succeed(self, script, host="login"):
        result = self.shell(f"set -e\n{script}", host)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def install(self, name, program):
        (self.folder / "bin" / name).symlink_to(program)

    def play(self, *scenes):
        """Calls the functions side by side, each with a user of its own."""
        with concurrent.futures.ThreadPoolExecutor(len(scenes)) as pool:
            list(pool.map(lambda scene: scene(User(self, scene.__name__)), scenes))

    def start(self, *command):
        process = self.stack.enter_context(harness.started(
            *command, stdin=subprocess.PIPE, cwd=self.folder, env={"PATH": ENVIRONMENT["PATH"]}))
        assert process.stdout.readline() == "up\n", process.stderr.read()
        return process.pid

    def boot_node(self, name):
        ahead = SECONDS_AHEAD[name]
        entry = self.start(*self.on("login", self.folder), *OWN_HOST,
                           f"--monotonic={ahead}", f"--boottime={ahead}", "sh", "-ec",
                           "echo up; cat")
        self.pids[name] = only_child(only_child(entry))
        pid_on_login = pid_on_login_host(self.pids[name])
        (self.folder / f"{name}.pid").write_text(f"{pid_on_login}\n")
        self.succeed(f"ip link add {name} up master eth0 type veth peer eth0 netns {pid_on_login}")
        self.succeed(BOOT_NODE.format(name=name, address=ADDRESSES[name]), name)

    def boot(self):
        hosts = {"localhost": "127.0.0.1", **ADDRESSES}
        (self.folder / "hosts").write_text("".join(f"{hosts[name]} {name}\n" for name in hosts))
        self.pids["login"] = only_child(
            self.start(*OWN_HOST, "--pid", "--ipc", "--mount-proc", "sh", "-ec", BOOT_LOGIN))
        for name in NODES:
            self.boot_node(name)
        site = " ".join(f"{name}='{value}'" for name, value in self.environment.items()
                        if name.startswith(("PATH", "UCX", "HWLOC")))
        self.agent.write_text(AGENT.format(folder=self.folder, variables=site))
        self.agent.chmod(0o755)


@contextlib.contextmanager
def booted(folder):
    if os.geteuid() != 0:
        pytest.skip("only root can make nodes out of namespaces")
    harness.require("ip")
    trial = harness.run(*OWN_HOST, "--pid", "true")
    if trial.returncode != 0:
        pytest.skip(f"namespaces are refused here: {trial.stderr.strip()}")
    with contextlib.ExitStack() as stack:
        cluster = Cluster(folder, stack)
        cluster.boot()
        yield cluster
