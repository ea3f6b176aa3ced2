"""A long workshop in real time, with voice, stage and simulated gloves, while one thing after another
fails."""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median

import psutil

from learner.store.school import School
from manager.journal.reading import read_recording
from manager.replay.verify import verify
from manager.voice.speaking.piper import PiperVoice
from tests.support.acoustics import LEARNER_VOICE, Acoustics, spoken_by
from tests.support.command import FIPPLE, read_lines
from tests.support.loopback import loopback
from tests.support.model_server import CUT, ModelServer, Pause, Refuse, call, text
from tests.support.probe import probe
from tests.support.simulated_rig import simulated_rig
from tests.support.studio import jack_server, running, virtual_screen, wait_for

_PARTS = {"stage": " fipple ", "machine": "music_machine.live", "voice": "manager.voice"}
_FREED_WITHIN_S, _LEVEL_WITHIN_MB = 0.5, 30
_TRIES = 4
_QUESTIONS = ("move your fingers?", "comfortable?", "comfortable now?")


class Soak:
    def __init__(self, folder, stack):
        self.model_fault, self.memory, self.freed_s, self.spoken = None, [], [], Counter()
        self.folder, self.journal = folder, folder / "journal.jsonl"
        os.environ.update(stack.enter_context(virtual_screen()))
        self.sound = stack.enter_context(ExitStack())
        self._start_sound()
        server = stack.enter_context(ModelServer(self._answer))
        self.rig = stack.enter_context(simulated_rig(folder))
        learner = spoken_by(PiperVoice(LEARNER_VOICE, print))
        self.request, self.yes, self.answered = learner("Please start again."), learner("Yes, please."), None
        command = [
            *FIPPLE,
            "--learner",
            "Ann",
            "--song",
            "twinkle",
            "--port",
            self.rig.path,
            "--journal",
            self.journal,
        ]
        variables = {
            "FIPPLE_HOME": str(folder),
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": "",
            "FIPPLE_DATABASE": "",
        }
        log = stack.enter_context((folder / "output.log").open("w"))
        self.fipple = stack.enter_context(
            running(command, env=os.environ | variables, stdout=log, stderr=log)
        )
        self.server = server

    def _start_sound(self):
        os.environ.update(self.sound.enter_context(jack_server("fipple-soak")))
        self.room = self.sound.enter_context(loopback(Acoustics()))
        self.instrument = self.sound.enter_context(probe())
        self.instrument.plug_in()

    def _answer(self, request):
        self.server.requests.clear()
        self.server.sent.clear()
        if self.model_fault:
            return self.model_fault
        if " says: " not in (request["messages"][-1]["content"] or ""):
            return text("Well done, that was steady.") * (
                "Practice ended" in request["messages"][-1]["content"]
            ) + call("Wait")
        return text("Here we go.") + call("SetHapticMode", mode="force") + call("StartSession") + call("Wait")

    def lines(self, event):
        return [line for line in read_lines(self.journal) if line["event"] == event]

    def process(self, part):
        stage = psutil.Process(self.fipple.pid)
        return stage if part == "stage" else next(p for p in stage.children() if _PARTS[part] in p.cmdline())

    def watch_memory(self):
        while self.fipple.poll() is None:
            for part in _PARTS:
                with suppress(psutil.Error, StopIteration):
                    self.memory.append(
                        (time.monotonic(), part, self.process(part).memory_full_info().uss / 2**20)
                    )
            time.sleep(10)

    def get_going(self):
        """Arm the gloves, ask aloud for a take, and agree to them. True once they push again."""
        for _ in range(_TRIES):
            self.room.connect()
            self.rig.type("go")
            subprocess.run(["xdotool", "mousemove", "800", "400", "key", "F2"], check=True)
            self.room.say(self.request)
            self.spoken["said"] += 1
            time.sleep(4)
            with suppress(AssertionError):
                return wait_for(self._pushes_once_agreed, 75, 0.2)
        return False

    def _pushes_once_agreed(self):
        if self.rig.pushing:
            return True
        last = [{"text": ""}, *self.lines("speech")][-1]
        if last != self.answered and last["text"].endswith(_QUESTIONS):
            self.answered = last
            time.sleep(0.5)
            self.room.say(self.yes)
            self.spoken["said"] += 1
        return False

    def play(self, notes):
        self.instrument.play(([60, 60, 67, 67, 69, 69, 67] * 9)[:notes], 0.4, 0.6)

    def timing_release(self, cause):
        wait_for(lambda: self.rig.pushing, 5, 0.05)
        began = time.time()
        cause()
        time.sleep(2)
        changes = [change for change in self.rig.changes if change["t"] >= began]
        self.freed_s.append(
            float("inf") if self.rig.pushing else max([began, *(c["t"] for c in changes)]) - began
        )

    def model_fails(self, reply):
        self.model_fault = reply
        carried_on = self.get_going()
        self.model_fault = None
        assert carried_on, "the coach did not step in"

    def gloves_vanish(self):
        self.timing_release(lambda: self.rig.type("unplug"))
        self.rig.type("plug")
        time.sleep(5)

    def midi_vanishes(self):
        self.instrument.unplug()
        time.sleep(4)
        self.instrument.plug_in()
        time.sleep(3)

    def sound_stalls(self):
        jack = next(child for child in psutil.Process().children() if child.name() == "jackd")
        jack.suspend()
        time.sleep(3)
        jack.resume()
        time.sleep(2)

    def sound_vanishes(self):
        """The speakers, the microphone and the MIDI instrument all go with the server."""
        before = len(self.lines("machine_started"))
        self.sound.close()
        time.sleep(6)
        self._start_sound()
        wait_for(lambda: len(self.lines("machine_started")) > before, 90, 1)
        time.sleep(4)

    def machine_is_killed(self):
        self.timing_release(self.process("machine").kill)
        time.sleep(4)

    def voice_is_killed(self):
        self.process("voice").kill()
        time.sleep(15)


def run(soak, minutes):
    faults = {
        "nothing fails": lambda: soak.play(45),
        "the model stalls": lambda: soak.model_fails([Pause(40)]),
        "the machine is killed": soak.machine_is_killed,
        "the model refuses with 429": lambda: soak.model_fails(Refuse(429)),
        "the gloves vanish": soak.gloves_vanish,
        "the stream is cut": lambda: soak.model_fails([*text("Let us go thr"), CUT]),
        "the MIDI instrument vanishes": soak.midi_vanishes,
        "the sound server stalls": soak.sound_stalls,
        "the sound devices vanish": soak.sound_vanishes,
        "the voice is killed": soak.voice_is_killed,
    }
    wait_for(lambda: soak.lines("hearing"), 600, 1)
    threading.Thread(target=soak.watch_memory, daemon=True).start()
    began, outcomes = time.monotonic(), Counter()
    assert soak.get_going()
    for name in itertools.cycle(faults):
        if time.monotonic() - began > 60 * minutes:
            break
        soak.play(8)
        try:
            faults[name]()
            went_on = soak.get_going()
        except (AssertionError, StopIteration):
            went_on = False
        outcomes[name, went_on] += 1
        print(
            f"{(time.monotonic() - began) / 60:4.1f} min, {name}: "
            f"{'it went on' if went_on else 'IT DID NOT GO ON'}",
            flush=True,
        )
    soak.timing_release(lambda: soak.fipple.terminate())
    soak.fipple.wait(30)
    return outcomes


def report(soak, outcomes):
    stuck = sum(count for (_, went_on), count in outcomes.items() if not went_on)
    print(f"{outcomes.total()} rounds; the workshop went on after all but {stuck}")
    print(f"{soak.spoken['said']} requests spoken, {len(soak.lines('heard'))} turns heard")
    print(f"Fingers freed {len(soak.freed_s)} times, at worst after {1000 * max(soak.freed_s):.0f} ms")
    played = [
        n
        for n in soak.lines("practice_ended")
        if not any(words in n["report"] for words in ("nothing was played", "No note had"))
    ]
    stored = School(soak.folder / "learners.sqlite").known("Ann").count_takes()
    comparison = verify(read_recording(soak.journal))
    print(
        f"{len(played)} takes reported, {stored} stored; {comparison.results} "
        f"results replay with {comparison.differences[:1] or 'no differences'}"
    )
    first_s, last_s, growths = soak.memory[0][0], soak.memory[-1][0], []
    for part in _PARTS:
        early, late = (
            median(
                size
                for at_s, its, size in soak.memory
                if its == part and low <= (at_s - first_s) / (last_s - first_s) <= high
            )
            for low, high in ((0.2, 0.45), (0.75, 1))
        )
        growths.append(late - early)
        print(f"Memory of the {part}: {early:.0f} MB early, {late:.0f} MB late")
    crashed = "Traceback" in "".join(log.read_text() for log in soak.folder.glob("*.log"))
    print(f"Tracebacks in the logs: {crashed}")
    whole = stored == len(played) and not comparison.differences
    return (
        whole
        and not (stuck or crashed)
        and max(soak.freed_s) < _FREED_WITHIN_S
        and max(growths) < _LEVEL_WITHIN_MB
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=45)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="A new folder for its journal and logs.")
    parser.add_argument("--busy", action="store_true", help="Keep every core busy with another program.")
    options = parser.parse_args()
    with ExitStack() as leaving:
        for _ in range(os.cpu_count() if options.busy else 0):
            leaving.enter_context(running([sys.executable, "-c", "while True: pass"]))
        place = options.keep or Path(leaving.enter_context(tempfile.TemporaryDirectory()))
        place.mkdir(parents=True, exist_ok=not options.keep)
        soaking = Soak(place.resolve(), leaving)
        passed = report(soaking, run(soaking, options.minutes))
    sys.exit(0 if passed else "The soak failed.")
