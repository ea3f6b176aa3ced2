"""From words to wishes. The classifiers say what is wanted, and patterns find the values that go with it."""

import re

from manager.comfort.phrases import has
from manager.comfort.wish import wish_for_gloves
from manager.language.reading import read
from manager.teachers.coach.hearing import exercises, values
from manager.teachers.coach.hearing.clauses import Clause, clauses_that_count, facts_told
from manager.teachers.coach.hearing.instrument_names import acoustic_asked_for
from manager.teachers.coach.hearing.meant import Understanding, take_values
from manager.teachers.coach.hearing.other_lines import take_other_line
from manager.teachers.coach.hearing.request_lines import DENIAL, likeliest_request, take_request
from manager.teachers.coach.hearing.reservations import (
    is_in_doubt,
    is_withdrawn,
    without_a_denied_opening,
    without_what_is_put_up_with,
)
from manager.teachers.coach.hearing.spelling import respelled
from manager.teachers.coach.hearing.titles import described, kind_asked_for, with_stand_ins
from manager.teachers.coach.hearing.volume import wish_for_a_part
from music_machine.state import MachineState
from songs.finding import wanted_in
from songs.library import Library

_LONGEST_LINE = 400
_THE_SIGN_ITSELF = re.compile(r"""\b(a|the|does|gr[ae]y) ["']?\?["']?(?= \w)""", re.IGNORECASE)
_NEVER_HELD_BACK = {"stop", "break", "hold_on", "bye", "no_help", "less_help", "undo", "remember_this"}


def understand(
    words: str, library: Library, state: MachineState, routines: tuple[str, ...] = ()
) -> Understanding:
    words = _THE_SIGN_ITSELF.sub(r"\1 question mark", words)
    found = _main_reading(words, library, state, routines)
    told = [fact for fact in facts_told(found.text) if fact not in found.wishes]
    says_more = found.has_value or found.exercise or found.topic or found.guess or {*found.wishes} - {"chat"}
    if told and not says_more:
        return Understanding(told, "remark", found.words, found.text)
    found.also_told = told
    return found


def _main_reading(
    words: str, library: Library, state: MachineState, routines: tuple[str, ...]
) -> Understanding:
    words = " ".join(words.replace("’", "'").split())[:_LONGEST_LINE]
    if remark := exercises.remark_in(words):
        return Understanding(exercise=remark)
    if re.fullmatch(r"[\d sdfjkl-]{4,}", words) and len(words.split()) <= 2 and "-" not in words[1:3]:
        return (
            Understanding(title=words) if library.search(words) else Understanding(["stray_keys"], "remark")
        )
    entries = library.entries
    text, titles = with_stand_ins(words.casefold(), library, entries)
    text = respelled(text, {word for entry in entries for word in entry.words.split()})
    if text and not (text := without_what_is_put_up_with(text)):
        return Understanding(["dont"], "correction", words, words.casefold())
    text, titles = without_a_denied_opening(text, titles)
    if not titles and (wanted := kind_asked_for(text)):
        return Understanding(["other_song"], words=words, text=text, wanted=wanted)
    if wish := wish_for_a_part(text, state):
        return Understanding([wish], words=words, text=text)
    if state.instrument == "piano" and (acoustic := acoustic_asked_for(text)) == (not state.acoustic):
        return Understanding(words=words, text=text, instrument="piano", acoustic=acoustic)
    found = Understanding(words=words, text=text, exercise=exercises.own_routine_in(text, routines))
    mentions, hidden = values.mentions_in(text, titles, state)
    if found.exercise:
        take_values(found, mentions, state)
        return found
    if (
        mentions
        and all(each.name == "mode" and each.ruled_out and each.value != "off" for each in mentions)
        and "?" not in text
    ):
        found.wishes, found.refused_mode = ["refuse_mode"], mentions[0].value
        return found
    clauses = clauses_that_count(text, hidden, mentions) if re.search(r"\w", text) else []
    if clauses and re.fullmatch(r"\W*\d{1,3}\W*", text) and not mentions:
        found.kind, found.guess = "answer", likeliest_request(clauses[0], found, state)
        return found
    asking = [clause for clause in clauses if clause.asks_for_something]
    for clause in clauses:
        _take_intent(found, clause)
    if asking:
        take_request(found, asking, hidden, library, state)
    elif clauses:
        take_other_line(found, clauses[-1] if clauses[0].text != text else clauses[0], mentions, state)
    if not (found.wishes or found.has_value or found.exercise or found.topic or found.guess) and clauses:
        if asking and any(
            each.name == "instrument" and each.value[0] == state.instrument
            for each in mentions
            if not each.ruled_out
        ):
            return Understanding(["same_instrument"], words=words, text=text)
        found.guess = likeliest_request(clauses[-1], found, state)
    if (
        mentions
        and all(each.ruled_out for each in mentions)
        and not (found.wishes or found.has_value or found.topic)
    ):
        found.wishes = ["dont"]
    if _may_hide_a_refusal(found) and wish_for_gloves(text) is False:
        return Understanding(["no_help"], words=words, text=text)
    if asking and _NEVER_HELD_BACK.isdisjoint(found.wishes) and found.mode != "off":
        requests = [clause.text for clause in asking if clause.text != text] or [text]
        if is_withdrawn(text, requests):
            return Understanding(["dont"], "correction", words, text)
        if is_in_doubt(text, requests) and not found.exercise:
            found.title = found.title and next((e.title for e in library.search(found.title)), found.title)
            return Understanding(["chat"], "remark", words, text, guess=found)
    asks_for_songs = {"which_songs", "other_song", "unknown_song"} & {*found.wishes}
    if asks_for_songs and (wanted := wanted_in(text)[0]).occasion:
        return Understanding(["other_song"], words=words, text=text, wanted=wanted)
    if found.wishes == ["which_songs"] and (song := described(words, entries)):
        found.wishes, found.guess = [], Understanding(title=song[0])
    if found.guess and found.guess.wishes == ["no_help"] and "glove" in text:
        # To ask first would leave them on if no answer came.
        return found.guess
    return found


def _may_hide_a_refusal(found: Understanding) -> bool:
    """Were its "not" missed, the gloves would push."""
    if {"more_help", "full_guidance", "dont"} & {*found.wishes}:
        return True
    only_talk = {*found.wishes} <= {"chat"} and found.topic in (None, "gloves_optional")
    is_stated = not ("?" in found.text or has("question", found.text))
    return only_talk and is_stated and "glove" in found.text and not (found.has_value or found.exercise)


def _take_intent(found: Understanding, clause: Clause) -> None:
    plain_values = clause.is_only_values and clause.intent not in ("again", "start")
    if clause.intent == "yes" and re.match(r"(?!y|ok|sure|al)[^,.]*\?$", clause.text):
        # "Is good?" and "why not?" may be questions.
        found.wishes.append("unsure")
    elif clause.is_sure and not plain_values and clause.intent not in found.wishes:
        found.wishes.append(clause.intent)
    if clause.intent == "dont":
        found.denied = read(DENIAL.sub("", clause.text)).intent
