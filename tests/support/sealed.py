"""Runs a command in a network namespace with no way out, and lists what it and its children tried to reach.

strace sees the system calls, so native code counts too. A look-up of a name shows as an attempt on port 53.
"""

import os
import re
import subprocess
from pathlib import Path

from tests.support.marks import needs

_UNSHARE = [
    "unshare",
    "--map-root-user",
    "--net",
    "--mount",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]
# Names are asked of the namespace's own loopback. The sockets of the host's resolver and sound are hidden.
_PREPARE = """set -e
ip link set lo up
mount --bind "$0" /etc/resolv.conf
mount -t tmpfs none /run
mount -t tmpfs none /dev/shm
exec "$@"
"""
_TRACE = ["strace", "-f", "--seccomp-bpf", "-qq", "-s0", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
_ADDRESS = re.compile(r'sa_family=AF_INET6?, sin6?_port=htons\((\d+)\)[^"]*"([^"]*)"')
_ROOT = Path(__file__).parents[2]
SYSTEM_PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"


@needs("slow")
def run_sealed(command, folder, **variables):
    """The finished process, and each address and port. `folder` is its home, and it inherits no settings."""
    (resolver := folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    trace = folder / "trace"
    environment = {
        "PATH": SYSTEM_PATH,
        "HOME": str(folder),
        "PYTHONPATH": str(_ROOT),
        "LANG": "C.UTF-8",
        "FIPPLE_FIND_BOARDS": "no",
        "JACK_NO_START_SERVER": "1",
        "ALSA_PLUGIN_DIR": os.devnull,
        "PULSE_SERVER": f"unix:{folder}/no-pulse",
    }
    done = subprocess.run(
        [*_UNSHARE, "sh", "-c", _PREPARE, resolver, *_TRACE, "-o", trace, *command],
        env=environment | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=700,
        check=False,
    )
    calls = trace.read_text() if trace.exists() else ""
    return done, {(address, int(port)) for port, address in _ADDRESS.findall(calls)}
