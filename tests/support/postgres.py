"""Debian's PostgreSQL, as a throwaway server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pg8000.native

from tests.support.marks import needs

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


def free_port():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        return spare.getsockname()[1]


class Postgres:
    def __init__(self, folder):
        self.port, self._folder = free_port(), folder

    def run(self, program, *arguments):
        """It refuses to run as root."""
        user = "postgres" if os.geteuid() == 0 else None
        command = [PROGRAMS / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self.run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k {self._folder}", "start")

    def crash(self):
        self.run("pg_ctl", "-w", "-m", "immediate", "stop")

    def new_database(self):
        name = f"school_{uuid.uuid4().hex}"
        with pg8000.native.Connection("postgres", host="127.0.0.1", port=self.port) as connection:
            connection.run(f"CREATE DATABASE {name}")
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"


@needs("slow")
@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        server = Postgres(Path(folder))
        server.run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            server.crash()
