"""A spoken workshop on the stage, and then a spoken lesson in the studio. It is given a file of speech."""

import os
import subprocess
import sys
from pathlib import Path

import soundfile

from tests.support.command import FIPPLE, read_journal
from tests.support.studio import running, wait_for
from tests.support.web import StudioProcess, User

STUDIO_PORT = 8765
# A sound card that only takes its time: 48,000 frames a second, each of two 32-bit samples.
_SOUND_CARD = """pcm.!default {
    type plug
    slave {
        rate 48000; channels 2; format S32_LE
        pcm { type file; slave.pcm null; file "|pv -q -B 4096 -L 384000 >/dev/null" }
    }
}"""


def workshop(speech, home):
    (Path.home() / ".asoundrc").write_text(_SOUND_CARD)
    journal = home / "day.jsonl"
    command = [*FIPPLE, "--learner", "Ann", "--mic", speech, "--journal", journal]
    with running(command, env=os.environ | {"SDL_VIDEODRIVER": "dummy"}, stdin=subprocess.DEVNULL):
        wait_for(lambda: read_journal(journal, "heard") and read_journal(journal, "voiced"), 300, 0.5)


def studio_lesson(speech, home):
    studio = StudioProcess(home, FIPPLE_VOICE="")
    studio.port = STUDIO_PORT
    with studio:
        owner = User(studio).enter("Owner", "/setup")
        samples, rate = soundfile.read(speech, dtype="int16")
        print("The studio heard:", owner.post(f"/words?rate={rate}", content=samples.tobytes()).json())
        with owner.practising(teacher=True, aloud=True) as line:
            line.first("sheet")
            wait_for(lambda: _speaks(line), 200, 0.2)


def _speaks(line):
    line.send("tick", line.t + 0.1)
    try:
        while True:
            if isinstance(data := line.socket.recv(0), bytes) and data[0] == 0:
                return True
    except TimeoutError:
        return False


if __name__ == "__main__":
    for part in (workshop, studio_lesson):
        part(Path(sys.argv[1]), Path(os.environ["FIPPLE_HOME"]))
