"""A workshop under load: the stage draws, a scripted model streams, and the voice may listen and speak."""

import multiprocessing
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from fipple.home.consent import server_for
from fipple.home.songs import open_library
from fipple.process.garbage_collection import spare_the_libraries
from fipple.settings.voice import read_voice_settings
from fipple.workshop.attendees import actor_named
from fipple.workshop.local import open_local
from fipple.workshop.teachers import choose_teacher
from manager.language.reading import read
from manager.workshop.workshop import Teaching
from music_machine import commands
from tests.support.model_server import ModelServer, Pause, text
from tests.support.studio import jack_server, virtual_screen, wait_for
from tests.support.takes import state_of, tune

BPM = 73
# No multiple of the audio block or the frame, so that notes arrive at every phase of both.
NOTE_EVERY_S = 0.3713
WRONG_PITCHES = (71, 69)


def serve_model(urls, aloud):
    sentence = text("Keep the breath steady and the fingers close to the holes. ", size=5)

    def ramble(request):
        return [item for _ in range(100) for token in sentence for item in (token, Pause(0.02))]

    mark = [] if aloud else text('"""')
    with ModelServer(lambda request: [*mark, *ramble(request), *mark, *text(" Good.")]) as server:
        urls.put(server.url)
        threading.Event().wait()


def delays_ms(causes_s, effects_s):
    """From each cause to the first effect after it. A cause with none counts as endless."""
    effects_s = np.append(effects_s, np.inf)
    return 1000 * (effects_s[np.searchsorted(effects_s, causes_s)] - causes_s)


def spread(values):
    median, p99, worst = np.percentile(values, [50, 99, 100], method="higher")
    return f"median {median:.2f}, p99 {p99:.2f}, worst {worst:.2f} (n={len(values)})"


@contextmanager
def busy_studio(aloud, priority=False):
    """Yields a scratch folder."""
    context = multiprocessing.get_context("spawn")
    urls = context.Queue()
    context.Process(target=serve_model, args=(urls, aloud), daemon=True).start()
    with (
        tempfile.TemporaryDirectory() as folder,
        (Path(folder) / "jack.log").open("w+") as log,
        jack_server("fipple-benchmark", log, priority) as jack,
        virtual_screen() as screen,
    ):
        os.environ.update(jack | screen, FIPPLE_HOME=folder, OPENAI_BASE_URL=urls.get(), OPENAI_API_KEY="")
        yield Path(folder)
        print(f"JACK logged {Path(log.name).read_text().count('XRun')} overruns, start-ups included.")


def keep_voice_busy(room, instrument):
    # These bring SciPy, which the stage does not load, and which would count as its memory.
    from tests.conftest import SHARED_DATA
    from tests.support.acoustics import at_level, joined, speech_clips

    wait_for(lambda: room.voice.hears, 300)
    room.machine.perform(commands.SetVolume(channel="speech", muted=True))
    # JACK runs a loop of programs in the order of linking, and a real microphone keeps nobody waiting.
    instrument.listen()
    instrument.chatter(
        joined(*(part for clip, _ in speech_clips(SHARED_DATA) for part in (at_level(clip), 1.2)))
    )


def run_workshop(options, with_voice, drive, each_frame=lambda room: None, instrument="flute"):
    """The stage has the main thread, and `drive` runs beside it."""
    spare_the_libraries()
    state, library = state_of(tune("C D E/F/ D|E2 D/C/ D|" * 95, tempo=BPM)), open_library()
    state = replace(state, instrument=instrument)
    teacher = choose_teacher(server_for("gpt"), ann := actor_named("Ann"), library)
    teacher.warm_up()
    read("hello")
    if with_voice:
        # Talk that does not name the teacher is transcribed, and leaves the take and the gloves alone.
        os.environ["FIPPLE_SPEECH_FREES_GLOVES"] = "no"
        options = replace(options, voice=read_voice_settings("name", None, library))
    with open_local(options, state, library, ann, Teaching(teacher)) as room, ThreadPoolExecutor() as pool:
        driving = pool.submit(drive, room)
        room.show(lambda: each_frame(room) or driving.done())
    return driving.result()
