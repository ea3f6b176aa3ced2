"""What an install gives up where a package has no wheel: first its tested version, and then its part."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

_HEARING = "hearing speech"
# The code that uses one of these asks `songs.packages.need` first.
OPTIONAL = {
    "av": f"sound files, films, the voice's speed and {_HEARING}",
    "ctranslate2": _HEARING,
    "faster-whisper": _HEARING,
    "onnx": "the coach's model of meaning",
    "onnxruntime": f"the neural voice, the coach's model of meaning and {_HEARING}",
    "pypdfium2": "reading a score from a PDF",
    "python-rtmidi": "MIDI devices",
    "safetensors": _HEARING,
    "statsmodels": "a study's report",
    "supriya-midi": "MIDI devices",
    "tokenizers": f"the coach's model of meaning and {_HEARING}",
}
_NEEDED_BY_WHISPER = ("av", "ctranslate2", "onnxruntime", "tokenizers")
_NAME = r"([A-Za-z0-9][\w.-]*)"
_NO_WHEEL = re.compile(rf"(?:No matching distribution found for|requested \(constraint\)) {_NAME}")
_WANTED_BY = re.compile(rf"^ +{_NAME} \S+ depends on |satisfies the requirement .*?\(from {_NAME}", re.M)


def name_in(requirement: str) -> str:
    named = re.match(_NAME, requirement)
    return re.sub(r"[_.]", "-", named[0]).lower() if named else ""


def without_a_wheel(log: str) -> list[str]:
    """By what pip has printed: the package itself, and then those that want it."""
    names = [*_NO_WHEEL.findall(log), *map("".join, _WANTED_BY.findall(log))]
    return [name for name in map(name_in, names) if name != "fipple"]


@dataclass
class Concessions:
    pins: list[str]
    """The lines of constraints.txt, as they now stand."""
    left_out: list[str] = field(default_factory=list)

    def make_one(self, lacking: list[str]) -> bool:
        """Whether there was anything left to give up."""
        for name in lacking:
            older = [pin.replace("==", "<=", 1) if name_in(pin) == name else pin for pin in self.pins]
            if older != self.pins:
                self.pins = older
                return True
            if name in OPTIONAL and name not in self.left_out:
                self.left_out.append(name)
                return True
        return False

    def kept_of(self, requirements: list[str]) -> list[str]:
        gone = set(self.left_out)
        if gone.intersection(_NEEDED_BY_WHISPER):
            gone.add("faster-whisper")
        return [each for each in requirements if name_in(each) not in gone]

    def losses(self) -> list[str]:
        return [
            f"{name} has no build for this computer and Python, so Fipple does without {OPTIONAL[name]}."
            for name in self.left_out
        ]
