"""From the learner's last word to the first sound of the answer."""

import json
import subprocess
import threading
import time
from itertools import cycle

import numpy as np

from benchmarks.voice.rig import in_ms
from manager.voice.hearing.priming import Priming
from manager.voice.speaking.piper import DEFAULT_VOICE
from tests.support.acoustics import at_level, joined, read, speech_clips, trimmed
from tests.support.studio import RATE, running, wait_for

GIVE_UP_S = 10
WHOLE = (
    "Can we go a little slower?",
    "Let me hear it again.",
    "Yes.",
    "How do I play a high G?",
    "That was too hard for me.",
    "Go back to bar four.",
    "Teach me Scarborough Fair.",
    "What did I get wrong?",
    "Turn the gloves off, please.",
    "No, thank you.",
    "I think I am ready now.",
    "Why does the note squeak?",
    "Can we do bars three to six?",
    "Make the metronome quieter.",
    "I want to try it from memory.",
)
PAUSED = (
    ("I would like to learn,", 0.6, "Amazing Grace."),
    ("Can we start from,", 0.8, "bar five?"),
    ("Play the second part,", 0.5, "but slower."),
    ("My fingers get stuck,", 0.4, "on the high notes."),
    ("Set the tempo to,", 1.0, "seventy percent."),
    ("Could you,", 0.7, "show me that again?"),
    ("I liked that one,", 0.6, "but it was quite long."),
    ("Switch to the,", 1.2, "hint mode."),
    ("When I blow harder,", 0.7, "the note jumps up."),
    ("Let us do the first line,", 0.5, "and then the second."),
)
SHORT = (
    "Yes.",
    "No.",
    "Yes, please.",
    "Okay.",
    "No, thanks.",
    "Sure.",
    "Yeah.",
    "Not yet.",
    "Ready.",
    "Yes.",
)
STAGES = ("detector", "transcript", "rest of the wait", "rest of the first phrase", "synthesis", "output")
REPLIES = (
    "We can take that more slowly. Tell me when you are ready.",
    "Good idea, let us do that now.",
    "The trouble is in the third bar, where the tune leaps up.",
    "Keep your breath soft and steady on the low notes.",
    "Of course. Here is how it goes.",
    "That part is hard for everyone at first.",
)


def turns(learner, data):
    read_aloud = [at_level(trimmed(clip)) for clip, said in speech_clips(data) if " " in said]
    paused = [joined(learner(first), pause_s, learner(second)) for first, pause_s, second in PAUSED]
    orders = [at_level(trimmed(read(path))) for path in sorted((data / "speech-orders").glob("*.wav"))]
    sounds = [*map(learner, WHOLE), *paused, *read_aloud, *orders]
    return [sounds[index] for index in np.random.default_rng(0).permutation(len(sounds))]


def converse(rig, sounds, turns_ended):
    """Yields each turn's last sample, its answer's first, and whether the turn was cut short."""
    room = rig.room
    for sound, reply in zip(sounds, cycle(REPLIES)):
        rig.model.will_say(reply)
        ended_before = turns_ended()
        start, end = rig.play(sound)
        wait_for(lambda: room.recorded(end).any() or room.position() > end + GIVE_UP_S * RATE, 30, 0.2)  # noqa: B023
        if not room.recorded(end).any():
            print(f"A turn of {len(sound) / RATE:.1f} s got no answer.")
            continue
        wait_for(lambda: not room.recorded(room.position() - round(1.3 * RATE)).any(), 60, 0.2)
        spoke_over = room.recorded(start)[: end - start].any()
        yield (
            end,
            end + int(np.flatnonzero(room.recorded(end))[0]),
            spoke_over or turns_ended() > ended_before + 1,
        )


def summary(name, results):
    delays_s = [(answer - end) / RATE for end, answer, _ in results]
    print(f"{name}: last word to first sound: {in_ms(delays_s)}; cut short: {sum(r[2] for r in results)}")
    return np.median(delays_s)


def _stages(rig, end, answer):
    heard = rig.lines("heard")[-1]
    voiced = next(line for line in rig.lines("voiced") if line["t"] > heard["t"])
    times_s = (
        heard["last_word_s"],
        rig.lines("draft")[-1]["t"],
        heard["t"],
        voiced["t"] - voiced["synthesis_s"],
        voiced["t"],
    )
    return np.diff([rig.machine_time_s(end), *times_s, rig.machine_time_s(answer)])


def _report(name, results, stages):
    median_s = summary(name, results)
    for stage, seconds in zip(STAGES, np.transpose(stages), strict=True):
        print(f"  {stage}: {in_ms(seconds)}")
    return median_s


def measure_fipple(rig, sounds):
    results, stages, asked_before = [], [], rig.model.requests()
    for end, answer, cut in converse(rig, sounds, lambda: len(rig.lines("heard"))):
        results.append((end, answer, cut))
        stages.append(_stages(rig, end, answer))
        if cut:
            print("Cut short. The last two turns heard:", [line["text"] for line in rig.lines("heard")[-2:]])
    median_s = _report("Fipple", results, stages)
    print(f"  requests to the model: {rig.model.requests() - asked_before}")
    return median_s


def measure_coach(rig, sounds):
    """A typed remark has the coach ask whether to go on, and each sound answers that."""
    results, stages = [], []
    for sound in sounds:
        rig.reset()
        rig.fipple.workshop.inbox.say("Thank you.")
        rig.settle()
        time.sleep(0.5)
        since = len(rig.journal)
        start, end = rig.play(sound)
        wait_for(lambda: rig.room.recorded(end).any(), 30, 0.2)  # noqa: B023
        answer = end + int(np.flatnonzero(rig.room.recorded(end))[0])
        spoke_over = rig.room.recorded(start)[: end - start].any()
        results.append((end, answer, spoke_over or len(rig.lines("heard", since)) > 1))
        stages.append(_stages(rig, end, answer))
        rig.settle()
    rig.reset()
    return _report("The coach", results, stages)


def measure_pipecat(rig, sounds, python, whisper):
    options = {"--whisper": whisper, "--voice": DEFAULT_VOICE, "--url": rig.model.url()}
    options["--prompt"] = Priming("Fipple").prompt()
    command = [
        python,
        "-m",
        "benchmarks.pipecat_peer",
        *(str(word) for pair in options.items() for word in pair),
    ]
    events = []
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as peer:
        assert peer.stdout.readline().strip() == "ready"
        threading.Thread(
            target=lambda: [events.append(json.loads(line)) for line in peer.stdout], daemon=True
        ).start()
        wait_for(rig.room.connect)
        time.sleep(1)

        def ends_s():
            return [event["at_s"] for event in events if event["event"] == "turn_ended"]

        results, stages = [], []
        for end, answer, cut in converse(rig, sounds, lambda: len(ends_s())):
            results.append((end, answer, cut))
            stages.append(
                np.diff([rig.room.system_time_s(end), ends_s()[-1], rig.room.system_time_s(answer)])
            )
    median_s = summary("Pipecat", results)
    for name, seconds in zip(
        ("transcript and end of turn", "model and voice"), np.transpose(stages), strict=True
    ):
        print(f"  {name}: {in_ms(seconds)}")
    return median_s
