"""Exact replay of seeded workshops, the time to verify a long one, and a show's cue to its first sound."""

import contextlib
import io
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pygame

from benchmarks.busy_workshop import busy_studio, delays_ms, spread
from fipple.home.songs import open_library
from fipple.workshop import show
from fipple.workshop.local import LocalWorkshop, Options
from manager.journal.reading import read_recording
from manager.replay.verify import verify
from manager.script.opening import demos
from manager.script.text import parse_script
from tests.support.command import fipple
from tests.support.probe import probe
from tests.support.seeded import run_seeded_workshop
from tests.support.studio import wait_for

ROUNDS = 3


def seeded(folder):
    events, different = Counter(), 0
    for seed in range(100):
        lines = run_seeded_workshop(seed, path := folder / f"{seed}", 300)
        events.update(line["event"] for line in lines)
        different += bool(verify(read_recording(path)).differences)
    counts = ", ".join(
        f"{events[name]:,} {name}" for name in ("practice_ended", "note", "heard", "call", "by_hand")
    )
    print(f"100 workshops of 5 minutes ({counts}): {different} with a difference.")


def long_journal(folder):
    for seed in (1, 2, 3):
        lines = run_seeded_workshop(seed, path := folder / f"long{seed}", 1800)
        began_s = time.perf_counter()
        done = fipple("replay", path, "--headless")
        print(
            f"30 minutes, {len(lines):,} lines, {path.stat().st_size / 1e6:.1f} MB: "
            f"{time.perf_counter() - began_s:.2f} s. {done.stdout.strip()}"
        )


def press_each_cue(room, recorder):
    """Every cue of the show that the teacher answers aloud, once the last sound has died away."""
    director, chance, pressed_s = room.workshop.input_filter, random.Random(0), []
    wait_for(lambda: room.voice.hears, 300)
    recorder.listen()
    for index, beat in [*enumerate(director.show.beats)] * ROUNDS:
        if beat.speech:
            director.jump(index - director.position)
            time.sleep(0.8 + chance.random() / 10)
            pressed_s.append(time.perf_counter())
            for kind in (pygame.KEYDOWN, pygame.KEYUP):
                pygame.event.post(
                    pygame.Event(kind, key=pygame.K_RETURN, scancode=pygame.KSCAN_RETURN, mod=0)
                )
            time.sleep(0.5)
    return list(delays_ms(pressed_s, [at_s for _, at_s in recorder.heard()]))


def cues():
    delays, show_room = [], LocalWorkshop.show
    with busy_studio(aloud=False), probe() as recorder, ThreadPoolExecutor() as pool:

        def driven(room, _until):
            driving = pool.submit(press_each_cue, room, recorder)
            show_room(room, driving.done)
            delays.extend(driving.result())

        LocalWorkshop.show = driven
        for text in demos().values():
            library = open_library()
            with contextlib.redirect_stdout(io.StringIO()):
                show.perform(show.show_of(parse_script(text), None, library), library, Options(), "coach")
    print(f"Key to first sound, ms: {spread(delays)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seeded(Path(scratch))
        long_journal(Path(scratch))
    cues()
