"""Seeded streams for both frame decoders and for a whole board."""

import random
import subprocess

from music_machine.rig.serial_link.frames import Frame, FrameDecoder, encode_frame
from music_machine.rig.serial_link.messages import Ping, Welcome, pack
from tests.support.emulators import CORE, HARNESS, compile_c

_LENGTHS = {0x10: 7, 0x11: 1, 0x12: 12, 0x13: 0, 0x14: 25}
_AWKWARD = b"\x00\x01\x05\x7f\x80\xc0\xdb\xdc\xdd\xff"


def build_fuzzer(folder):
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-no-pie"]
    return compile_c(folder / "fuzz", *sanitizers, HARNESS / "fuzz.c", *CORE)


def hostile_stream(seed, frames):
    """A host that keeps its session alive and sends sound frames of nonsense, with damaged ones between."""
    rng = random.Random(seed)
    parts = [encode_frame(pack(Welcome(1, 7), 0))]

    def nonsense(length):
        return bytes(
            rng.choice(_AWKWARD) if rng.random() < 0.5 else rng.randrange(256) for _ in range(length)
        )

    for number in range(frames):
        kind = rng.choices([*_LENGTHS, rng.randrange(0x10, 0x81)], (1, 2, 40, 2, 1, 0.3))[0]
        payload = nonsense(_LENGTHS[kind] if kind in _LENGTHS and rng.random() < 0.99 else rng.randrange(37))
        if kind == 0x12 and payload and rng.random() < 0.98:
            payload = b"\0" + payload[1:]
        frame = encode_frame(Frame(kind, number % 256, payload))
        damaged = bytearray(
            rng.choice((frame, encode_frame(Frame(0x84, 0, nonsense(rng.randrange(34, 60))))))
        )
        for _ in range(rng.randrange(3)):
            at = rng.randrange(len(damaged) + 1)
            damaged[at : at + rng.randrange(3)] = nonsense(rng.randrange(3))
        ping = encode_frame(pack(Ping(number % 256), (number + 1) % 256))
        parts += [frame, damaged, nonsense(rng.randrange(20)), ping]
    return b"".join(parts)


def fuzz(fuzzer, seed, frames):
    """Returns the bytes fed, the sound frames, and for how many bytes a servo was pushing."""
    stream, rng, decoder, in_python, at = (
        hostile_stream(seed, frames),
        random.Random(seed),
        FrameDecoder(),
        [],
        0,
    )
    while at < len(stream):
        in_python += decoder.feed(stream[at : (at := at + rng.randrange(1, 200))])
    done = subprocess.run(
        [fuzzer], input=stream, capture_output=True, check=False, env={"ASAN_OPTIONS": "detect_leaks=0"}
    )
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout.decode().split() == [(bytes(frame[:2]) + frame.payload).hex() for frame in in_python]
    return len(stream), len(in_python), int(done.stderr)
