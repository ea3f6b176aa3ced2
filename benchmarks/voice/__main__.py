import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.voice import answers, cutting_in, gaps, hearing
from benchmarks.voice.rig import GREETING, Rig, ScriptedModel, with_fipple
from fipple.process.garbage_collection import spare_the_libraries
from manager.voice.hearing.model_choice import load_transcriber
from manager.voice.speaking.piper import PiperVoice
from tests.conftest import SHARED_DATA
from tests.support.acoustics import LEARNER_VOICE, Acoustics, speech_clips, spoken_by
from tests.support.loopback import loopback
from tests.support.probe import in_own_process
from tests.support.studio import jack_server, virtual_screen

PARTS = ("answers", "coach", "gaps", "silence", "gloves", "clips", "false_turns")


def measure(rig, parts, share, pipecat, whisper):
    learner = spoken_by(PiperVoice(LEARNER_VOICE, print))
    step = round(1 / share)
    turns, clips = answers.turns(learner, SHARED_DATA)[::step], speech_clips(SHARED_DATA)[::step]
    jobs = {
        "answers": lambda: answers.measure_fipple(rig, turns),
        "gaps": lambda: gaps.measure(rig, round(len(gaps.REPLIES) * share)),
        "silence": lambda: cutting_in.measure_silence(rig, clips),
        "gloves": lambda: cutting_in.measure_gloves(rig, clips),
        "clips": lambda: hearing.measure_clips(rig, clips),
        "false_turns": lambda: hearing.measure_false_turns(rig, SHARED_DATA, 10 * share),
    }
    peer_s = None
    if pipecat and "answers" in parts:
        # Pipecat has no echo canceller of its own, so it gets headphones. It goes first, because the stage
        # lowers the priority of this process, which it would inherit.
        rig.room.set_response(Acoustics(gain=0).response())
        peer_s = answers.measure_pipecat(rig, turns, pipecat, whisper)
        rig.room.set_response(Acoustics().response())
        rig.model.will_say(GREETING)
    results = {}
    if with_model := [part for part in parts if part != "coach"]:
        results = with_fipple(rig, lambda: {part: jobs[part]() for part in with_model})
    if "coach" in parts:
        short = [*map(learner, answers.SHORT)][::step]
        results["coach"] = with_fipple(rig, lambda: answers.measure_coach(rig, short), "coach")
    for part in ("answers", "coach"):
        if peer_s and part in results:
            print(f"{part}: Fipple's median is {results[part] / peer_s:.2f} of Pipecat's.")


def main():
    parser = argparse.ArgumentParser(description="The spoken workshop, measured on a JACK loopback.")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--share", type=float, default=1, help="run only this share of each part")
    parser.add_argument("--pipecat", metavar="PYTHON", help="an interpreter that has pipecat-ai installed")
    options = parser.parse_args()
    spare_the_libraries()
    with (
        tempfile.TemporaryDirectory() as home,
        jack_server("fipple-benchmark") as jack,
        virtual_screen() as screen,
        in_own_process(ScriptedModel) as model,
    ):
        transcriber = load_transcriber(os.environ.get("FIPPLE_WHISPER", ""), Path(home), print, print)
        whisper = str(transcriber.folder)
        print(f"Whisper: {transcriber.label}")
        del transcriber
        os.environ.update(jack | screen, FIPPLE_HOME=home, FIPPLE_WHISPER=whisper)
        os.environ.update(OPENAI_BASE_URL=model.url(), OPENAI_API_KEY="")
        with loopback(Acoustics()) as room:
            measure(Rig(room, model), options.parts, options.share, options.pipecat, whisper)


if __name__ == "__main__":
    main()
