"""What Whisper is told before it listens. It follows the spelling of what it takes to have been said."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz

import prompts
from manager.voice.hearing import words
from manager.voice.hearing.transcriber import Transcriber, Transcript
from music_machine.audio.voices import Samples

_MOST_TITLES, _LONGEST_TITLE = 3, 40
_UNSAID = re.compile(r"\s*\(.*|, (?:BWV|Op\.|No\.|K\.).*")
_NAMES_A_SONG = re.compile(r"\b(?:play|learn|teach|try|load|song|tune|piece|called)\b", re.IGNORECASE)
_MOST_WORDS_OF_A_BARE_TITLE = 5
_ALIKE, _FAIRLY_ALIKE, _FAINTLY_ALIKE = 78, 70, 55
# A short title is found in any long sentence, by chance.
_FEWEST_TELLING_SOUNDS = 8
_UNSURE_BELOW = -0.28


@dataclass(frozen=True)
class Priming:
    name: str
    song: str = ""
    titles: tuple[str, ...] = ()
    in_take: bool = False
    said_before: str = ""
    """Earlier in this turn."""

    def prompt(self, titles: Sequence[str] = ()) -> str:
        """The first title weighs most."""
        spoken = dict.fromkeys(filter(None, map(_as_spoken, (*titles, self.song))))
        vocabulary = prompts.message("vocabulary", name=self.name, titles=", ".join(reversed(spoken)))
        in_take = prompts.message("in_a_take") if self.in_take else ""
        return " ".join(filter(None, (vocabulary, in_take, self.said_before)))


def transcribe(
    transcriber: Transcriber,
    speech: Samples,
    priming: Priming,
    still_wanted: Callable[[], bool] = lambda: True,
) -> Transcript:
    """A long prompt is slow. So titles go only into a second try, and only those that it sounded like."""
    first = transcriber.transcribe(speech, priming.prompt())
    titles = titles_like(first, priming.titles)
    return transcriber.transcribe(speech, priming.prompt(titles)) if titles and still_wanted() else first


def titles_like(transcript: Transcript, titles: tuple[str, ...]) -> list[str]:
    """None if a title was heard right, or if nothing suggests one."""
    text, sounds = transcript.text, _sounds_of(titles)
    heard = words.sound_of(_letters(text))
    likeness = {
        title: (fuzz.partial_ratio if len(sound) <= len(heard) else fuzz.ratio)(sound, heard)
        for title, sound in sounds.items()
    }
    best = sorted(likeness, key=likeness.__getitem__, reverse=True)[:_MOST_TITLES]
    if not best or _letters(best[0]) in _letters(text) or words.is_short_answer(text):
        return []
    may_be_a_title = _NAMES_A_SONG.search(text) or len(text.split()) <= _MOST_WORDS_OF_A_BARE_TITLE
    if may_be_a_title and transcript.log_chance < _UNSURE_BELOW:
        return [title for title in best if likeness[title] >= _FAINTLY_ALIKE]
    least = _FAIRLY_ALIKE if may_be_a_title else _ALIKE
    return [t for t in best if likeness[t] >= least and len(sounds[t]) >= _FEWEST_TELLING_SOUNDS]


@lru_cache(maxsize=8)
def _sounds_of(titles: tuple[str, ...]) -> dict[str, str]:
    spoken = map(_as_spoken, titles)
    return {title: words.sound_of(_letters(title)) for title in spoken if _letters(title)}


def _as_spoken(title: str) -> str:
    """Nothing, for a title in another script."""
    return _UNSAID.sub("", title)[:_LONGEST_TITLE] if all(ord(letter) < 0x250 for letter in title) else ""


def _letters(text: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", text.casefold()))
