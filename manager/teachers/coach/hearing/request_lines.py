"""What a line that asks for something wants, and with which values."""

import re
from dataclasses import replace

from manager.teachers.coach.hearing import exercises, values
from manager.teachers.coach.hearing.bars import bars_called, bars_loosely_named
from manager.teachers.coach.hearing.clauses import Clause
from manager.teachers.coach.hearing.hands import hands_meant, names_several_hands
from manager.teachers.coach.hearing.instrument_names import DIGITAL, instrument_loosely_named
from manager.teachers.coach.hearing.meant import VALUE_OF, WORTH_ASKING, Understanding, take_values
from manager.teachers.coach.hearing.titles import described
from manager.teachers.coach.hearing.values import Mention
from manager.teachers.coach.hearing.volume import VOLUME_WISHES, names_a_sound
from music_machine.commands import FASTEST_TEMPO, SLOWEST_TEMPO
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.finding import to_offer
from songs.library import Library

_SETTLED_BY = {
    "tempo_multiplier": ("slower", "faster", "normal_tempo", "too_hard", "too_easy"),
    "title": ("other_song", "easy_song", "hard_song", "previous_song", "undo", "other_way"),
    "bars": ("smaller", "whole_song", "next", "back", "weak_bars", "undo", "other_way"),
    "mode": (
        "more_help",
        "less_help",
        "no_help",
        "wait_for_me",
        "tap_only",
        "full_guidance",
        "help_on_slips",
        "undo",
        "other_way",
    ),
    "instrument": ("undo", "other_way"),
}
DENIAL = re.compile(
    r"\b(?:please )?(?:don'?t|do not|didn'?t (?:say|want|ask for)|never|not|no need to|\w+n'?t)\b"
)
_MANNERS = {
    "slower": re.compile(r"(?<!too )(?<!not )(?<!so )(?<!less )\b(?:slowly|slower)\b"),
    "faster": re.compile(r"(?<!too )(?<!not )(?<!so )(?<!less )(?<!no )\b(?:faster|quicker)\b"),
}
_TOO = re.compile(r"\btoo \w")
_TAKE_A_MANNER = {"listen", "start", "again", "set_bars", "named_song", "whole_song", "set_hands", "loop"}


def take_request(
    found: Understanding, asking: list[Clause], hidden: str, library: Library, state: MachineState
) -> None:
    wishes = found.wishes
    if "check_recording" in wishes:
        asked = re.search(r"recordings? (?:of|against) ([^.,?!]+?)(?: please)?[.?!]*$", found.words)
        found.wishes, found.title = ["check_recording"], asked[1] if asked else None
        return
    if "ladder" in wishes:
        found.exercise, bars = exercises.ladder_in(found.text)
        take_values(found, values.mentions_in(bars, (), state)[0], state)
        return
    if re.match(r"(?:please )?(?:play|show) me\b", found.text) and "listen" not in wishes:
        of_bars = wishes == ["set_bars"] and found.text.removeprefix("please ").startswith("play")
        wishes += ["listen"] if of_bars or asking[0].reading.chances["listen"] >= WORTH_ASKING else []
    if wishes and {*wishes} <= _TAKE_A_MANNER and not DENIAL.search(found.text):
        wishes[:0] = [wish for wish, manner in _MANNERS.items() if manner.search(found.text)][:1]
    if {"slower", "faster"} & {*wishes} and _TOO.search(found.text) and not names_a_sound(found.text):
        wishes[:] = [wish for wish in wishes if wish not in VOLUME_WISHES]
    about_sound = {*VOLUME_WISHES, "speak_slower", "speak_faster"} & {*wishes}
    mentions = [
        _left_out(mention, clause)
        for clause in asking
        for mention in clause.mentions
        if _belongs(mention, clause, state) and not (about_sound and clause.intent in about_sound)
    ]
    take_values(found, mentions, state)
    if any(each.name == "title" and each.ruled_out for each in mentions) and not found.title:
        wishes[:] = [*(wish for wish in wishes if wish != "named_song"), "other_song"]
    at_a_number = (found.bars or found.title) and re.search(rf"{values.HIDDEN},? at \d\d", hidden)
    if ({"slower", "faster", "set_tempo"} & {*wishes} or at_a_number) and found.tempo_multiplier is None:
        _take_bare_tempo(found, hidden, state)
    _take_loose_values(found, mentions, hidden, library, state)
    if found.hands and state.instrument == "piano" and names_several_hands(found.text):
        found.hands = hands_meant(found.text, found.hands)
        wishes[:] = [*(wish for wish in wishes if wish not in ("too_hard", "start")), "set_hands"]
    for name, settled in _SETTLED_BY.items():
        if getattr(found, name) is not None:
            wishes[:] = [wish for wish in wishes if wish not in settled]
    named = {wish for wish, name in VALUE_OF.items() if found.has_value or getattr(found, name) is not None}
    wishes[:] = dict.fromkeys(
        wish for wish in wishes if wish not in named and (wish != "dont" or not found.has_value)
    )
    if wish := next((wish for wish in wishes if wish in exercises.OF_THE_MEMORY), None):
        found.exercise = exercises.exercise_for(wish, found.text)


def _take_loose_values(
    found: Understanding, mentions: list[Mention], hidden: str, library: Library, state: MachineState
) -> None:
    """Once the wish is known, fewer words will do for its value."""
    wishes, named = found.wishes, {each.name for each in mentions if not each.ruled_out or each.excepted}
    if "leave_out" in wishes:
        wishes[wishes.index("leave_out")] = "set_hands" if "hands" in named else "set_bars"
    elif "set_bars" in wishes and "bars" not in named and (bars := bars_loosely_named(hidden, state)):
        take_values(found, [Mention("bars", bars, 0, False, False)], state)
    if "set_instrument" in wishes and (loose := instrument_loosely_named(hidden)):
        found.instrument = loose
        if loose == "piano" and DIGITAL & {*found.text.split()}:
            found.acoustic = False
    elif "set_instrument" in wishes and _asks_for_the_microphone(found, state):
        found.instrument, found.acoustic = state.instrument, True
    elif "set_instrument" in wishes:
        in_the_line = values.mentions_in(found.text, (), state)[0]
        take_values(found, [each for each in in_the_line if each.name == "instrument"], state)
    if "no_partner" in wishes:
        wishes[wishes.index("no_partner")], found.partner = "set_partner", "off"
    elif "set_partner" in wishes:
        found.partner = found.partner or "duet"
    if "set_hands" in wishes and not found.hands and (side := re.search(r"\b(left|right|both)\b", hidden)):
        found.hands = "left" if side[1] == "left" else "right" if side[1] == "right" else "both"
    if "loop" in wishes and not found.bars and re.search(r"messed|wrong|fluff|mistake|hard|tricky", hidden):
        wishes.insert(0, "weak_bars")
    if "named_song" in wishes and not found.title:
        _take_description(found, library, found.instrument or state.instrument)


def _asks_for_the_microphone(found: Understanding, state: MachineState) -> bool:
    names_it = re.search(r"\b(?:use|through|by|with|to) (?:the |my |a )?mic(?:rophone)?\b", found.text)
    return (
        bool(names_it) and state.instrument != "flute" and not (found.instrument or DENIAL.search(found.text))
    )


def _left_out(mention: Mention, clause: Clause) -> Mention:
    chances = clause.reading.chances
    is_left_out = chances["leave_out"] > max(WORTH_ASKING, chances["set_bars"] + chances["set_hands"])
    is_left_out &= not re.search(r"\b(?:skip|jump|cut|go)\w* (?:\w+ )?to\b", clause.text)
    if is_left_out and [mention] == [each for each in clause.mentions if each.name in ("bars", "hands")]:
        return replace(mention, ruled_out=True, excepted=True)
    return mention


def _belongs(mention: Mention, clause: Clause, state: MachineState) -> bool:
    """An instrument is often named in passing, and a hand that is only named may be one that hurts."""
    chances = clause.reading.chances
    if mention.name == "instrument":
        return clause.is_only_values or chances["set_instrument"] >= WORTH_ASKING
    if mention.name == "partner":
        return clause.intent != "set_style"
    if mention.name == "hands" and state.instrument != "piano" and "piano" not in clause.text:
        return bool(re.search(r"\b(?:only|just|guid\w+|help)\b", clause.text))
    return True


def _take_bare_tempo(found: Understanding, hidden: str, state: MachineState) -> None:
    """Per cent is what the screen shows, unless that would go the wrong way."""
    hidden = re.sub(r"\b(?:i'?m|i am|s?he'?s|s?he is|aged?) (?:only |nearly )?\d+", "", hidden)
    if not (number := re.search(r"(?<![\w.])(\d{2,3}|[012]\.\d+)\b(?! ?(?:min|year|times))", hidden)):
        return
    now, amount = state.tempo_multiplier, float(number[1])
    readings = [amount] if "." in number[1] else [amount / 100, amount * now / state.beats_per_minute]
    fitting = [
        tempo
        for tempo in readings
        if SLOWEST_TEMPO / 2 <= tempo <= FASTEST_TEMPO
        and not ("slower" in found.wishes and tempo >= now)
        and not ("faster" in found.wishes and tempo <= now)
    ]
    if fitting:
        found.tempo_multiplier, found.tempo_is_a_guess = round(fitting[0], 3), len(readings) > 1


def _take_description(found: Understanding, library: Library, instrument: str) -> None:
    entries = library.entries
    match described(found.words, to_offer(entries, instrument)) or described(found.words, entries):
        case (title, True):
            found.title = title
        case (title, False):
            found.wishes.clear()
            found.guess = Understanding(title=title)
        case _:
            found.wishes[found.wishes.index("named_song")] = "unknown_song"


def likeliest_request(clause: Clause, heard: Understanding, state: MachineState) -> Understanding | None:
    if number := re.fullmatch(r"\W*(\d{1,3})\W*", heard.text):
        amount = int(number[1])
        bars = bars_called(state, amount, amount)
        if isinstance(bars, BadInput) or bars[0] not in state.song.whole:
            return Understanding(tempo_multiplier=amount / 100)
        return Understanding(bars=bars)
    if clause.chance < WORTH_ASKING or clause.reading.kind not in ("request", "correction"):
        return None
    guess = Understanding([clause.intent], words=heard.words, text=heard.text)
    if clause.intent in exercises.OF_THE_MEMORY:
        guess.exercise = exercises.exercise_for(clause.intent, heard.text)
    elif clause.intent == "no_partner":
        guess.wishes, guess.partner = [], "off"
    elif clause.intent in VALUE_OF:
        guess.wishes = []
        take_values(guess, [*clause.mentions], state)
    return guess
