"""What a teacher is told about, and how it is put into words for a model."""

from dataclasses import dataclass
from typing import Any, Literal

import prompts
from learner.recollection import Recollection
from manager.context import take_report
from manager.context.briefing import briefing
from manager.context.counting import counting_in_words
from manager.context.tokens import quoted
from music_machine.commands import Command
from music_machine.events import (
    Notice,
    PracticeEnded,
    PracticeStarted,
    Progress,
    ReferenceEnded,
    RoutineEnded,
)
from music_machine.haptics.comfort import fingers_in_words
from music_machine.haptics.settings import PRESETS
from music_machine.state import MachineState, label_of
from songs.pitch import pitch_name


@dataclass(frozen=True)
class Surroundings:
    """What the learner has before them, and what this workshop can reach."""

    screen: Literal["stage", "studio", "none"] = "stage"
    played_on: Literal["keys", "midi", "recording"] = "keys"
    """Unless the microphone listens."""
    has_recordings: bool = False
    writes_files: bool = False
    own_functions: tuple[dict[str, Any], ...] = ()
    every_report: bool = False
    """The teacher wants each report during a take, and not only those that call for action."""


@dataclass(frozen=True)
class Arrived:
    song_chosen: bool
    known: Recollection | None = None
    """None for a guest."""
    surroundings: Surroundings = Surroundings()


@dataclass(frozen=True)
class Attached:
    """The boards have changed."""

    gloves: Literal["none", "held", "armed"]
    sensor_flute: bool


@dataclass(frozen=True)
class Heard:
    text: str
    last_word_s: float | None = None
    """Only a spoken turn has one."""
    scripted: bool = False


class AuthorHint(Heard):
    """What a script's author wants of this turn, for a teacher made of rules."""


@dataclass(frozen=True)
class GlovesChanged:
    """The manager answers the learner's `words` about their hands itself, around the teacher's reply."""

    words: str
    rest: str
    """What else they said."""
    statement: str
    question: str = ""
    aloud: bool = True
    is_whole_answer: bool = False
    """The teacher may make calls in this turn, but is not heard."""


@dataclass(frozen=True)
class Aside:
    """The manager speaks of the gloves between the teacher's turns. It replaces one that is not yet said."""

    statement: str = ""
    question: str = ""
    teacher_waits: bool = False
    """Until another aside, or until the learner says something that is for the teacher."""


@dataclass(frozen=True)
class Answered:
    """The learner's answer to an aside's question. No teacher may take it for the answer to its own."""

    text: str
    last_word_s: float | None = None


@dataclass(frozen=True)
class ComfortByHand:
    result: str


@dataclass(frozen=True)
class ByHand:
    command: Command
    result: str


@dataclass(frozen=True)
class Silence:
    seconds: float


@dataclass(frozen=True)
class Cued:
    """In a scripted show: the next line is due, or the live teacher is to carry on."""

    takes_over: bool = False


MachineNews = PracticeStarted | Progress | PracticeEnded | ReferenceEnded | RoutineEnded | Notice
News = (
    Arrived | Attached | Heard | GlovesChanged | Aside | ByHand | ComfortByHand | Silence | Cued | MachineNews
)


def settings_in_words(state: MachineState) -> str:
    lowest, highest = map(pitch_name, state.keyboard)
    piano = prompts.message("piano", lowest=lowest, highest=highest, hands=state.hands)
    own_modes = [mode for mode in state.presets if mode not in PRESETS]
    settings = prompts.message(
        "settings",
        title=quoted(state.song.title),
        whole=state.song.bar_names.span(state.song.whole),
        meter=state.song.bars[0].meter,
        segment=state.selection,
        tempo=state.tempo_multiplier,
        mode=state.mode,
        overlay="on" if state.overlay else "off",
        score="hidden" if state.score_hidden else "shown",
    )
    sentences = [settings, piano] if state.instrument == "piano" else [settings]
    sentences += counting_in_words(state.song.bar_names)
    if own_modes:
        sentences.append(prompts.message("own_modes", modes=", ".join(own_modes)))
    if state.acoustic:
        sentences.append(prompts.message("acoustic", instrument=label_of(state.instrument)))
    if state.partner != "off":
        sentences.append(prompts.message("partner", partner=state.partner))
    return " ".join([*sentences, *comfort_in_words(state)])


def comfort_in_words(state: MachineState) -> list[str]:
    sentences = []
    if state.strength_allowed < 1:
        sentences.append(prompts.message("gentler", strength=state.strength_allowed))
    if state.spared:
        sentences.append(prompts.message("spared", fingers=fingers_in_words(state.spared)))
    if state.paused:
        sentences.append(prompts.message("paused"))
    return sentences


def surroundings_in_words(surroundings: Surroundings, state: MachineState) -> str:
    sentences = [prompts.message(f"screen_{surroundings.screen}")]
    if surroundings.screen != "none":
        sentences.append(prompts.message("screen_marks"))
    if not state.acoustic:
        played_on = surroundings.played_on
        if played_on == "keys" and state.wind:
            sentences.append(prompts.message("flute_keys"))
        elif played_on == "keys" and surroundings.screen == "studio":
            sentences.append(prompts.message("piano_keys"))
        else:
            sentences.append(prompts.message("played_by_a_file" if played_on == "recording" else "midi"))
    if state.can_wear_gloves:
        sentences.append(prompts.message("arrows" if surroundings.screen == "studio" else "gloves_none"))
    return " ".join(sentences)


def in_words(news: News, learner: str, state: MachineState) -> str:
    match news:
        case Arrived(song_chosen=chosen):
            choice = prompts.message("song_chosen" if chosen else "song_open")
            room, settings = surroundings_in_words(news.surroundings, state), settings_in_words(state)
            arrived = prompts.message(
                "arrived", learner=learner, surroundings=room, settings=settings, choice=choice
            )
            return f"{arrived}\n{briefing(news.known)}" if news.known else arrived
        case Attached():
            flute = prompts.message("sensor_flute" if news.sensor_flute else "no_sensor_flute")
            return prompts.message("notice", text=f"{prompts.message(f'gloves_{news.gloves}')} {flute}")
        case Heard(text=text):
            return prompts.message("heard", learner=learner, words=quoted(text))
        case GlovesChanged():
            told = prompts.message("gloves_changed", statement=quoted(news.statement))
            asked = (
                [prompts.message("gloves_question", question=quoted(news.question))] if news.question else []
            )
            return " ".join([told, *asked, *comfort_in_words(state)])
        case Aside():
            return prompts.message("gloves_changed", statement=quoted(news.statement))
        case ByHand(result=result) | ComfortByHand(result=result):
            return prompts.message("by_hand", change=result)
        case Silence(seconds=seconds):
            return prompts.message("silence", learner=learner, seconds=seconds)
        case Cued(takes_over=takes_over):
            return prompts.message("takes_over" if takes_over else "cued")
        case PracticeStarted():
            return prompts.message("practice_started")
        case Progress(review=review, bars_left=bars_left):
            return prompts.message("progress", bars_left=bars_left, report=take_report.describe(review))
        case PracticeEnded(review=review):
            heading = "practice_ended" if review.completed else "practice_stopped"
            return prompts.message(heading, report=take_report.describe(review))
        case ReferenceEnded(completed=completed):
            return prompts.message("reference_ended" if completed else "reference_stopped")
        case RoutineEnded():
            return prompts.message("routine_ended", name=news.name, text=news.text)
        case Notice(text=text):
            return prompts.message("notice", text=" ".join(text.split()))
