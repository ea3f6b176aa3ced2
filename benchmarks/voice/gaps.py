"""Silences inside a reply, beyond the pauses that its punctuation asks for."""

from unittest.mock import patch

import numpy as np

from benchmarks.voice.rig import silences
from manager.reply.phrases import SENTENCE_END
from manager.voice.speaking import speaker
from manager.voice.speaking.batching import Batch
from manager.voice.speaking.clip import pause_after_s
from tests.support.studio import RATE

LONGEST_GAP_S = 0.15
REPLIES = (
    "Good. The rhythm in the second half was much steadier than before, and you kept going.",
    "Yes! Cover the top three holes with your left hand and blow so that a candle would only flicker.",
    "That was 80% right. In bars 3-6 the F# came late each time, so let us take those bars at 70% speed.",
    "Well done, Ann. Shall we go on?",
    "No. The gloves only nudge a finger that is on the wrong hole at the moment the next note should begin.",
    "I will play it first. Listen for the long note at the end. Then it is your turn.",
    "Nearly every learner finds the jump from the low C to the high C difficult in the first lessons.",
    "Right, so the trouble is the breath rather than the fingers, which is good because it mends quickly.",
    "Lovely! You played the whole tune from memory without a single wrong note or any help from the gloves.",
    "Try again, a little slower, and count each beat. Ready?",
)


def sentence_by_sentence(phrases, _audio_left_s, _line):
    count = next((n for n, phrase in enumerate(phrases, 1) if SENTENCE_END.search(phrase)), None)
    return Batch(len(" ".join(phrases[:count]).split()), 0.0 if count else 5.0)


def gaps_s(rig, reply):
    rig.model.will_say(reply)
    start, since = rig.room.position(), len(rig.journal)
    rig.fipple.workshop.inbox.say("Go on.")
    rig.settle()
    sound = np.trim_zeros(rig.room.recorded(start))
    clips = rig.lines("voiced", since)
    starts_s = np.array([clip["start_s"] - clips[0]["start_s"] for clip in clips])
    found = []
    for first, last in silences(sound, at_least_s=0.025) / RATE:
        following = int(abs(starts_s - last).argmin())
        between_clips = following and abs(starts_s[following] - last) < 0.1
        found.append(last - first - (pause_after_s(clips[following - 1]["text"]) if between_clips else 0))
    return found


def measure(rig, count):
    def report(name):
        found = np.concatenate([gaps_s(rig, reply) for reply in REPLIES[:count]])
        over = (found > LONGEST_GAP_S).sum()
        print(f"Gaps, {name}: {over} over 150 ms at {len(found)} joins; longest {found.max(initial=0):.3f} s")

    report("batched by the audio left")
    with patch.object(speaker, "next_batch", sentence_by_sentence):
        report("sentence by sentence")
