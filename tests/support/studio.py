"""A dummy JACK server and a virtual screen, for running the real drivers without hardware."""

import os
import subprocess
import time
from contextlib import contextmanager

from music_machine.live.client import LiveMachine
from tests.support.marks import needs

RATE = 48_000
BLOCK = 256
# Long enough for the slowest computer: it ends a test that hangs, and is no measure of speed.
PATIENCE_S = 180


def wait_for(condition, patience_s=PATIENCE_S, every_s=0.02):
    give_up_s = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < give_up_s, "it never happened"
        time.sleep(every_s)
    return result


@needs("real_time")
@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()


@contextmanager
def jack_server(name, log=subprocess.DEVNULL, priority=False):
    """Yields the environment variables that lead to it."""
    variables = {"JACK_DEFAULT_SERVER": name, "JACK_NO_AUDIO_RESERVATION": "1", "JACK_NO_START_SERVER": "1"}
    # With ALSA's plug-ins installed, the default device would be one of those, or a real sound server.
    variables["ALSA_PLUGIN_DIR"] = os.devnull
    environment = os.environ | variables
    command = [
        "jackd",
        "-n",
        name,
        "-R" if priority else "-r",
        "-d",
        "dummy",
        "-r",
        str(RATE),
        "-p",
        str(BLOCK),
    ]
    # SIGPIPE stays ignored, so that the server outlives a client that is killed.
    with running(command, env=environment, stdout=log, stderr=log, restore_signals=False):
        subprocess.run(["jack_wait", "-w", "-t", "120"], env=environment, capture_output=True, check=True)
        yield variables


@contextmanager
def virtual_screen(size="1600x1000", *options):
    """Yields the environment variables that lead to it."""
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        f"{size}x24",
        *options,
    ]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}


def jack_ports():
    return subprocess.run(["jack_lsp"], capture_output=True, text=True, check=True).stdout.splitlines()


def sound_ports():
    return [port for port in jack_ports() if port.startswith(("Fipple sound", "PortAudio"))]


@needs("real_time")
@contextmanager
def live(tmp_path, state, devices):
    machine, events = LiveMachine(state, devices, tmp_path / "machine.log"), []
    machine.listen(events.append)
    machine.start()
    try:
        yield machine, lambda kind: [event for event in events if isinstance(event, kind)]
    finally:
        machine.close()
