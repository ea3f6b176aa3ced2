"""From words to wishes. The classifiers say what is wanted, and patterns find the values that go with it."""

import re
from dataclasses import dataclass, field

from manager.language.heads import heads
from manager.language.reading import read, topic_of
from manager.teachers.coach.hearing import exercises, values
from manager.teachers.coach.hearing.bars import bars_called
from manager.teachers.coach.hearing.clauses import Clause, clauses_that_count
from manager.teachers.coach.hearing.exercises import Exercise
from manager.teachers.coach.hearing.spelling import respelled
from manager.teachers.coach.hearing.titles import described, kind_asked_for, with_stand_ins
from manager.teachers.coach.hearing.values import Mention
from music_machine.commands import FASTEST_TEMPO, SLOWEST_TEMPO
from music_machine.judging.passage import Hands
from music_machine.state import Instrument, MachineState, Partner
from songs.errors import BadInput
from songs.finding import Wanted
from songs.library import Library

_LONGEST_LINE = 400
_WORTH_ASKING = 0.2
_NEAR_A_TOPIC, _SURELY_A_TOPIC, _SURE_OF_THE_TOPIC = 0.5, 0.8, 0.3
_MORE_LIKELY = 0.35
_HARMLESS = ("no", "thanks", "sorry", "pleased", "greeting", "foreign", "frustrated", "unsure", "hold_on")
_VALUE_OF = {
    "set_bars": "bars",
    "set_tempo": "tempo_multiplier",
    "set_mode": "mode",
    "set_instrument": "instrument",
    "set_hands": "hands",
    "set_partner": "partner",
    "named_song": "title",
}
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
_DENIAL = re.compile(
    r"\b(?:please )?(?:don'?t|do not|didn'?t (?:say|want|ask for)|never|not|no need to|\w+n'?t)\b"
)
_MANNERS = {
    "slower": re.compile(r"(?<!too )(?<!not )(?<!so )(?<!less )\b(?:slowly|slower)\b"),
    "faster": re.compile(r"(?<!too )(?<!not )(?<!so )(?<!less )(?<!no )\b(?:faster|quicker)\b"),
}
_TAKE_A_MANNER = {"listen", "start", "again", "set_bars", "named_song", "whole_song", "set_hands", "loop"}
_GIVES_A_NAME = re.compile(r"\b(?:(?i:i'?m|i am|it'?s|this is) [A-Z][a-z]+|(?i:my name is))\b")
_ALONE = re.compile(r"\b(?:no|not|without|off|stop|don'?t|enough|alone|solo|myself|own)\b")


@dataclass
class Understanding:
    """What the learner meant in one turn. The values of a question say only what it is about."""

    wishes: list[str] = field(default_factory=list)
    """The intents, whatever their kind."""
    kind: str = "request"
    words: str = ""
    text: str = ""
    """The words in one spelling."""
    guess: "Understanding | None" = None
    """The likeliest reading, where none is sure."""
    topic: str | None = None
    refused_mode: str | None = None
    denied: str | None = None
    """The intent that they do not want."""
    title: str | None = None
    wanted: Wanted | None = None
    """The kind of song, where they named none."""
    bars: tuple[int, int] | None = None
    no_such_bars: str = ""
    """Why the bars that were named cannot be found."""
    tempo_multiplier: float | None = None
    tempo_is_a_guess: bool = False
    """Its number had no unit."""
    mode: str | None = None
    pitch: int | None = None
    instrument: Instrument | None = None
    hands: Hands | None = None
    keys: int | None = None
    acoustic: bool | None = None
    partner: Partner | None = None
    exercise: Exercise | None = None

    @property
    def has_value(self) -> bool:
        return self.kind == "request" and any(getattr(self, name) is not None for name in _VALUE_OF.values())


def understand(
    words: str, library: Library, state: MachineState, routines: tuple[str, ...] = ()
) -> Understanding:
    words = " ".join(words.replace("’", "'").split())[:_LONGEST_LINE]
    if remark := exercises.remark_in(words):
        return Understanding(exercise=remark)
    if re.fullmatch(r"[\d sdfjkl-]{4,}", words) and len(words.split()) <= 2 and "-" not in words[1:3]:
        return (
            Understanding(title=words) if library.search(words) else Understanding(["stray_keys"], "remark")
        )
    if _GIVES_A_NAME.search(words) and re.search(r"(?i)\bmy (?:turn|go)\b", words):
        # By its meaning that is "start", which would put the take under the last learner's name.
        return Understanding(exercise=Exercise("newcomer"))
    text, titles = with_stand_ins(words.casefold(), library)
    text = respelled(text)
    if not titles and (wanted := kind_asked_for(text)):
        return Understanding(["other_song"], words=words, text=text, wanted=wanted)
    found = Understanding(words=words, text=text, exercise=exercises.own_routine_in(text, routines))
    mentions, hidden = values.mentions_in(text, titles, state)
    if found.exercise:
        _take_values(found, mentions, state)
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
        found.kind, found.guess = "answer", _likeliest(clauses[0], found, state)
        return found
    asking = [clause for clause in clauses if clause.asks_for_something]
    for clause in clauses:
        _take_intent(found, clause)
    if asking:
        _take_request(found, asking, hidden, library, state)
    elif clauses:
        _take_other_line(found, clauses[-1] if clauses[0].text != text else clauses[0], mentions, state)
    if not (found.wishes or found.has_value or found.exercise or found.topic or found.guess) and clauses:
        found.guess = _likeliest(clauses[-1], found, state)
    if found.guess and found.guess.wishes == ["no_help"] and "glove" in text:
        # To ask first would leave them on if no answer came.
        return found.guess
    return found


def _take_intent(found: Understanding, clause: Clause) -> None:
    plain_values = clause.is_only_values and clause.intent not in ("again", "start")
    if clause.is_sure and not plain_values and clause.intent not in found.wishes:
        found.wishes.append(clause.intent)
    if clause.intent == "dont":
        found.denied = read(_DENIAL.sub("", clause.text)).intent


def _take_request(
    found: Understanding, asking: list[Clause], hidden: str, library: Library, state: MachineState
) -> None:
    wishes = found.wishes
    if "check_recording" in wishes:
        asked = re.search(r"recordings? (?:of|against) ([^.,?!]+?)(?: please)?[.?!]*$", found.words)
        found.wishes, found.title = ["check_recording"], asked[1] if asked else None
        return
    if "ladder" in wishes:
        found.exercise, bars = exercises.ladder_in(found.text)
        _take_values(found, values.mentions_in(bars, (), state)[0], state)
        return
    if re.match(r"(?:please )?(?:play|show) me\b", found.text) and "listen" not in wishes:
        wishes += ["listen"] if asking[0].reading.chances["listen"] >= _WORTH_ASKING else []
    if wishes and {*wishes} <= _TAKE_A_MANNER and not _DENIAL.search(found.text):
        wishes[:0] = [wish for wish, manner in _MANNERS.items() if manner.search(found.text)][:1]
    about_sound = {"louder", "quieter", "set_volume", "speak_slower", "speak_faster"} & {*wishes}
    mentions = [
        mention
        for clause in asking
        for mention in clause.mentions
        if _belongs(mention, clause, state) and not (about_sound and clause.intent in about_sound)
    ]
    _take_values(found, mentions, state)
    if any(each.name == "title" and each.ruled_out for each in mentions) and not found.title:
        wishes[:] = [*(wish for wish in wishes if wish != "named_song"), "other_song"]
    if {"slower", "faster", "set_tempo"} & {*wishes} and found.tempo_multiplier is None:
        _take_bare_tempo(found, hidden, state)
    if "set_instrument" in wishes and not mentions:
        _take_values(
            found,
            [each for each in values.mentions_in(found.text, (), state)[0] if each.name == "instrument"],
            state,
        )
    if "set_partner" in wishes:
        found.partner = "off" if _ALONE.search(found.text) else found.partner or "duet"
    if "set_hands" in wishes and not found.hands and (side := re.search(r"\b(left|right|both)\b", hidden)):
        found.hands = "left" if side[1] == "left" else "right" if side[1] == "right" else "both"
    if "named_song" in wishes and not found.title:
        _take_description(found, library)
    for name, settled in _SETTLED_BY.items():
        if getattr(found, name) is not None:
            wishes[:] = [wish for wish in wishes if wish not in settled]
    named = {wish for wish, name in _VALUE_OF.items() if found.has_value or getattr(found, name) is not None}
    wishes[:] = dict.fromkeys(
        wish for wish in wishes if wish not in named and (wish != "dont" or not found.has_value)
    )
    if wish := next((wish for wish in wishes if wish in exercises.OF_THE_MEMORY), None):
        found.exercise = exercises.exercise_for(wish, found.text)


def _belongs(mention: Mention, clause: Clause, state: MachineState) -> bool:
    """An instrument is often named in passing, and a hand that is only named may be one that hurts."""
    chances = clause.reading.chances
    if mention.name == "instrument":
        return clause.is_only_values or chances["set_instrument"] >= _WORTH_ASKING
    if mention.name == "hands" and state.instrument != "piano" and "piano" not in clause.text:
        return bool(re.search(r"\b(?:only|just|guid\w+|help)\b", clause.text))
    return True


def _take_values(found: Understanding, mentions: list[Mention], state: MachineState) -> None:
    whole = state.song.whole
    for mention in mentions:
        name, value = mention.name, mention.value
        if isinstance(value, BadInput):
            found.no_such_bars = str(value)
        elif name == "bars" and mention.excepted and (value[0] <= 1) != (value[1] >= whole.last_bar):
            found.bars = (value[1] + 1, whole.last_bar) if value[0] <= 1 else (whole.first_bar, value[0] - 1)
        elif name == "bars" and mention.excepted:
            found.wishes[:] = ["bars_with_a_gap"]
        elif mention.ruled_out:
            continue
        elif name == "instrument":
            found.instrument, found.acoustic = value
        elif name == "keys":
            found.instrument, found.keys = "piano", value
        elif name != "hands" or not found.hands:
            setattr(found, name, round(value, 3) if name == "tempo_multiplier" else value)
    if (found.instrument, found.keys) == (state.instrument, None) and found.acoustic in (
        None,
        state.acoustic,
    ):
        found.instrument = found.acoustic = None


def _take_bare_tempo(found: Understanding, hidden: str, state: MachineState) -> None:
    """Per cent is what the screen shows, unless that would go the wrong way."""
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


def _take_description(found: Understanding, library: Library) -> None:
    match described(found.words, library.entries):
        case (title, True):
            found.title = title
        case (title, False):
            found.wishes.clear()
            found.guess = Understanding(title=title)
        case _:
            found.wishes[found.wishes.index("named_song")] = "unknown_song"


def _take_other_line(
    found: Understanding, clause: Clause, mentions: list[Mention], state: MachineState
) -> None:
    found.kind = clause.reading.kind
    if found.kind == "request":
        found.kind = "remark"
        found.wishes = [wish for wish in found.wishes if wish != clause.intent]
    _take_values(found, mentions, state)
    found.pitch = values.pitch_in(found.text)
    wishes = found.wishes
    wishes[:] = [wish for wish in wishes if wish != "bars_with_a_gap"]
    if "recall" in wishes:
        found.exercise = Exercise("recall")
    open_question = found.kind == "question" and (
        not wishes or clause.intent in ("topic", "unknown_question")
    )
    topic = topic_of(found.text)
    needed = _NEAR_A_TOPIC if open_question and clause.intent != "unknown_question" else _SURELY_A_TOPIC
    if clause.intent == "chat" and clause.reading.chances["topic"] >= _WORTH_ASKING / 2:
        needed = _NEAR_A_TOPIC
    may_be_one = open_question or clause.intent in ("chat", "discomfort") or not wishes
    if topic and may_be_one and topic.nearness >= needed and topic.chance >= _SURE_OF_THE_TOPIC:
        found.kind, found.topic, found.wishes = "question", topic.name, []
    elif (
        found.kind == "question"
        and not wishes
        and clause.intent != "topic"
        and clause.chance >= _WORTH_ASKING
    ):
        # A question changes nothing, so the likeliest is simply answered.
        wishes.append(clause.intent)
    elif open_question and (other := _likeliest_question(clause)):
        found.wishes = [other]
    elif open_question:
        found.wishes = ["unknown_question"]
    elif (
        not wishes
        and clause.reading.kind in ("remark", "answer")
        and clause.reading.kind_chance >= _MORE_LIKELY
    ):
        wishes.append(
            clause.intent if clause.chance >= _WORTH_ASKING and clause.intent in _HARMLESS else "chat"
        )


def _likeliest_question(clause: Clause) -> str | None:
    """Of those about this lesson."""
    chances, kinds = clause.reading.chances, heads().kinds
    own = (
        each for each in chances if kinds[each] == "question" and each not in ("topic", "unknown_question")
    )
    likeliest = max(own, key=chances.__getitem__)
    return likeliest if chances[likeliest] >= _WORTH_ASKING else None


def _likeliest(clause: Clause, heard: Understanding, state: MachineState) -> Understanding | None:
    if number := re.fullmatch(r"\W*(\d{1,3})\W*", heard.text):
        amount = int(number[1])
        bars = bars_called(state, amount, amount)
        if isinstance(bars, BadInput) or bars[0] not in state.song.whole:
            return Understanding(tempo_multiplier=amount / 100)
        return Understanding(bars=bars)
    if clause.chance < _WORTH_ASKING or clause.reading.kind not in ("request", "correction"):
        return None
    guess = Understanding([clause.intent], words=heard.words, text=heard.text)
    if clause.intent in exercises.OF_THE_MEMORY:
        guess.exercise = exercises.exercise_for(clause.intent, heard.text)
    elif clause.intent in _VALUE_OF:
        guess.wishes = []
        _take_values(guess, [*clause.mentions], state)
    return guess
