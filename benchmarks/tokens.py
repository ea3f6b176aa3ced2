"""The tokens that the same scripted lessons cost now and in Fipple 0.1, through the real HTTP link."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from manager.context.tokens import estimate_tokens
from manager.teachers.history import request_tokens
from tests.support.model_server import ModelServer, call, text

RELEASE = "80b2800"
ROOT = Path(__file__).resolve().parents[1]
SONGS = ("Mary Had a Little Lamb", "Twinkle Twinkle Little Star", "Ode to Joy")
ALL = {"begin": 1, "end": -1}
# What the learner says, what the teacher answers, the settings that it chooses, and the music that it starts.
LESSON = [
    ("I have never played this.", "Listen first.", {"mode": "force"}, "PlayReference"),
    ("Yes.", "Here comes the count-in.", {}, "StartSession"),
    ("Yes, a bit slower.", "Slower, with nudges.", {"tempo_multiplier": 0.8, "mode": "hint"}, "StartSession"),
    ("What does tempo mean?", "It is the speed. Shall we take two bars?", {}, None),
    ("All right.", "Just bars three and four.", {"begin": 3, "end": 4}, "StartSession"),
    ("Once more.", "Here we go.", {}, "StartSession"),
    ("The whole song now.", "All of it.", {**ALL, "mode": "fixed_adaptive"}, "StartSession"),
    ("Can I hear it again?", "Listen.", {}, "PlayReference"),
    ("Yes.", "At full speed, with no help.", {"tempo_multiplier": 1, "mode": "off"}, "StartSession"),
    ("Thank you, goodbye.", "Well played today. Goodbye!", {}, None),
]
_SETTERS = {
    "SelectSegment": ("begin", "end"),
    "ModifyTempo": ("tempo_multiplier",),
    "SetHapticMode": ("mode",),
}
_LEARNER = """
import dataclasses, json, random, sys
import fipple
chance = random.Random(1)
def player(notes):
    return [dataclasses.replace(n, pitch=n.pitch + 2 * (chance.random() < 0.1)) for n in notes]
fipple.run_workshop(sys.argv[1], says=json.loads(sys.argv[2]), player=player, learner="Ann")
"""


class Teacher:
    """It makes its calls all at once or one to a reply, and may give StartSession the settings if it can."""

    def __init__(self, at_once, short_start):
        self._at_once, self._short_start = at_once, short_start
        self._turns, self._to_do = iter(LESSON), []
        self.tokens = 0

    def __call__(self, request):
        last = request["messages"][-1]
        if last["role"] == "user" and "Call Wait, unless" not in last["content"]:
            self._to_do = self._plan(last["content"], request["tools"])
        count = len(self._to_do) if self._at_once else 1
        steps, self._to_do = self._to_do[:count], self._to_do[count:]
        written = "".join(words + json.dumps(calls) for words, calls in steps)
        self.tokens += request_tokens(request["messages"], request["tools"]) + estimate_tokens(written)
        reply = []
        for words, calls in steps:
            reply += text(words, 40)
            for name, arguments in calls:
                reply += call(name, **arguments)
        return reply or call("Wait")

    def _plan(self, news, tools):
        """Each step has words and at most one call."""
        calls, words = [], ""
        if " says: " in news:
            _, words, settings, music = next(self._turns)
            start = next(tool["function"] for tool in tools if tool["function"]["name"] == "StartSession")
            if music == "StartSession" and self._short_start and start["parameters"].get("properties"):
                calls = [(music, settings)]
            else:
                for name, keys in _SETTERS.items():
                    calls += [(name, {key: settings[key] for key in keys})] if keys[0] in settings else []
                calls += [(music, {})] if music else []
        elif "has arrived" in news:
            words = "Hello, Ann. Have you played this song before?"
        elif "has left" in news:
            note = {"about": "carry_forward", "text": "Bars three and four need work. Begin with hints."}
            calls = [("Remember", note)]
        elif "Practice ended" in news:
            words = "Good, most of it was right. Mind the step down in the middle. Shall we go again?"
        elif "reference ended" in news:
            words = "Now it is your turn. Ready?"
        calls.append(("Wait", {}))
        return [(words if index == 0 else "", [each]) for index, each in enumerate(calls)]


def cost(source, at_once, short_start):
    """Requests, tokens, and the tokens of the fixed prompt."""
    requests = tokens = 0
    for song in SONGS:
        with (
            ModelServer(teacher := Teacher(at_once, short_start)) as server,
            tempfile.TemporaryDirectory() as home,
        ):
            variables = {"PYTHONPATH": str(source), "OPENAI_BASE_URL": server.url, "FIPPLE_HOME": home}
            says = json.dumps([turn[0] for turn in LESSON])
            subprocess.run(
                [sys.executable, "-c", _LEARNER, song, says], env=os.environ | variables, cwd=home, check=True
            )
        requests, tokens = requests + len(server.requests), tokens + teacher.tokens
    first = server.requests[0]
    return requests, tokens, request_tokens(first["messages"][:1], first["tools"])


def main():
    with tempfile.TemporaryDirectory() as released:
        archive = subprocess.run(
            ["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True
        ).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(released, filter="data")
        turns = len(SONGS) * len(LESSON)
        for name, at_once, short_start in (
            ("One call to a reply, with settings in StartSession where it takes them", False, True),
            ("One call to a reply, and the same calls", False, False),
            ("All calls in one reply, with settings in StartSession where it takes them", True, True),
        ):
            before, now = (cost(source, at_once, short_start) for source in (released, ROOT))
            print(f"{name}: {now[1] / before[1]:.2f} of the tokens")
            for label, (requests, tokens, fixed) in (("0.1", before), ("now", now)):
                each_turn = f"{requests / turns:.1f} requests and {tokens / turns:,.0f} tokens a turn"
                print(f"  {label}: {each_turn}; the fixed prompt has {fixed:,}")


if __name__ == "__main__":
    main()
