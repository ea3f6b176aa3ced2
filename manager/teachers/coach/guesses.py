"""How the coach asks whether its likeliest reading of a line is right."""

from manager.language.wordings import questions_by_topic
from manager.teachers.coach.hearing.meant import Understanding
from manager.teachers.coach.turn import Turn
from music_machine.state import label_of
from songs.score import Segment

_GUESSES = {
    "slower": "go slower",
    "faster": "go faster",
    "normal_tempo": "go at the written speed",
    "start": "start playing",
    "again": "play it again",
    "listen": "hear it",
    "too_hard": "make it easier",
    "too_easy": "make it harder",
    "smaller": "take fewer bars",
    "weak_bars": "work on the hard bars",
    "other_song": "try another song",
    "easy_song": "try an easier song",
    "hard_song": "try a harder song",
    "previous_song": "go back to the song before",
    "whole_song": "take the whole song",
    "next": "move on",
    "back": "go back to the bars before",
    "more_help": "have more help",
    "less_help": "have less help",
    "no_help": "play without the {guides}",
    "wait_for_me": "have the music wait for you",
    "full_guidance": "have the {guides} lead every note",
    "help_on_slips": "have help only after a slip",
    "keep_time": "play with the beat",
    "hide_score": "hide the score",
    "show_score": "see the score",
    "overlay_on": "see your notes over the score",
    "overlay_off": "hide the notes that you play",
    "metronome_on": "have the metronome on",
    "metronome_off": "turn the metronome off",
    "louder": "have it louder",
    "quieter": "have it quieter",
    "speak_slower": "have me speak more slowly",
    "speak_faster": "have me speak faster",
    "undo": "put it back as it was",
    "any_exercise": "do an exercise",
    "my_take": "hear what you played",
    "set_style": "have another accompaniment",
    "bye": "stop for today",
}


def question_about(guess: Understanding, turn: Turn) -> str:
    """Empty where the reading cannot be put into words."""
    if guess.topic:
        return f"Do you mean: {questions_by_topic()[guess.topic][0].rstrip('?')}?"
    wanted = _in_words(guess, turn)
    return f"{turn.one_of('Do you want to', 'Did you mean that you want to')} {wanted}?" if wanted else ""


def _in_words(guess: Understanding, turn: Turn) -> str:
    if guess.title:
        return f"play {guess.title}"
    if guess.bars:
        return f"take {turn.state.song.bar_names.span(Segment(*guess.bars))}"
    if guess.tempo_multiplier:
        return f"go at {guess.tempo_multiplier:.0%} of the written speed"
    if guess.instrument:
        return f"play the {label_of(guess.instrument)}"
    if guess.partner:
        return "play alone" if guess.partner == "off" else "be accompanied"
    if guess.mode:
        return f"use {guess.mode.replace('_', ' ')} mode"
    return _GUESSES.get(guess.wishes[0] if guess.wishes else "", "").format(guides=turn.guides)
