"""From words to wishes. Patterns find bars, tempos, modes and titles; a classifier does the rest."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from manager.teachers.coach.classifier import classify, vocabulary, wordings
from manager.teachers.coach.exercises import Exercise, exercise_in, remark_in
from manager.teachers.coach.instrument_names import ACOUSTIC, DIGITAL, NAMING, instrument_called, words_in
from music_machine.judging.passage import Hands
from music_machine.state import KEYBOARDS, Instrument, MachineState, Partner
from songs.keys_and_numbers import KEY_OR_NUMBER
from songs.library import Library
from songs.pitch import SEMITONES_OF_LETTER
from songs.titles import plain

_SURE = 0.4
_SURE_BESIDE_ANOTHER = 0.55
_WORTH_ASKING = 0.18
_VALUE = " VALUE "
_UNITS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_BAR = r"(?:bars?|measures?)"
_TO = r"(?:-|–|—|\.\.|to|through|thru|until|till|up to|and)"
_CLAUSE_BREAK = re.compile(r"[,;.!?，。！？]|\b(?:and then|and|then|but)\b")
_SONG_REQUEST = re.compile(
    r"^.*\b(?:learn|teach me|load|play|try|do|practi[sc]e|switch to|"
    r"how about|called|want|like|have|hear|open)"
    r"\b(?: to play| how to play)?"
)
_NAMES_A_SONG = re.compile(
    r"\b(?:teach me|learn|load) (?!(?:to play |how to play )?"
    r"(?:an?|another|some\w*|any\w*|how|to|it|this|that|these|more|again|from|by|value|music|flute|part"
    r"|the (?:next|whole|first|last|rest|flute|notes?|song|tune|fingerings?))\b)\w"
)
_ACTS = ("slower", "faster", "stop", "start", "again", "listen", "next", "hide_score", "yes")
_REFUSAL = re.compile(r"(?:please |i )?(?:dont|do not|not|never)(?: want to| wanna| need to)? (.+)")


@dataclass
class Understanding:
    """What the learner asked for in one turn, with any values that they named."""

    wishes: list[str] = field(default_factory=list)
    guess: str | None = None
    title: str | None = None
    bars: tuple[int, int] | None = None
    tempo_multiplier: float | None = None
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
        return any(
            v is not None
            for v in (
                self.title,
                self.bars,
                self.tempo_multiplier,
                self.mode,
                self.pitch,
                self.instrument,
                self.hands,
                self.partner,
            )
        )


def understand(
    words: str, library: Library, state: MachineState, routines: tuple[str, ...] = ()
) -> Understanding:
    found = Understanding(exercise=remark_in(words))
    if found.exercise:
        return found
    if re.fullmatch(r"[\d sdfjkl-]{4,}", words) and len(words.split()) <= 2 and not library.search(words):
        return Understanding(["stray_keys"])
    text = _take_whole_title(words.casefold().replace("’", "'"), library, found)
    if asked := re.search(r"\b(?:my|the|latest|last) recordings?\b(?: (?:of|against) ([^.,?!]+))?", text):
        named = re.sub(r"\bplease\b", "", asked[1] or "").strip()
        return Understanding(["recording"], title=found.title or named or None)
    found.exercise, text = exercise_in(_in_digits(text), routines)
    for take in (
        _take_bars,
        _take_tempo,
        _take_mode,
        _take_note,
        _take_partner,
        _take_instrument,
        _take_hands,
    ):
        text = take(text, state, found)
    if found.exercise:
        return found
    clauses = [clause for clause in _CLAUSE_BREAK.split(text) if plain(clause)]
    sorted_clauses = [_wish_in(_take_rough_title(clause, library, found)) for clause in clauses]
    if len(clauses) > 1 and all(chance < _SURE for _, chance in sorted_clauses):
        sorted_clauses.append(_wish_in(text))
    # Beside a clear request, a vague clause is more likely a remark than a second request.
    needed = max([_SURE, *(min(chance, _SURE_BESIDE_ANOTHER) for _, chance in sorted_clauses)])
    sure = (wish for wish, chance in sorted_clauses if chance >= needed and wish not in ("other", "value"))
    found.wishes = [wish for wish in dict.fromkeys(sure) if not (wish == "unknown_song" and found.has_value)]
    wish, chance = max(sorted_clauses, key=lambda pair: pair[1], default=("other", 0.0))
    if not found.wishes and chance >= _WORTH_ASKING:
        found.guess = wish
    return found


def _wish_in(clause: str) -> tuple[str, float]:
    """The classifier sees words but not grammar, so refusals and questions about why are caught here."""
    words = plain(clause)
    wish, chance = classify(words)
    if words in wordings():
        return wish, chance
    if _NAMES_A_SONG.search(words):
        return "unknown_song", 1.0
    refusal = _REFUSAL.fullmatch(words)
    if refusal and wish in _ACTS and "enough" not in words and classify(refusal[1])[0] == wish:
        return "no", chance
    asks_why = words.startswith("why ") and not words.startswith(("why not", "why dont"))
    return wish, min(chance, _WORTH_ASKING) if asks_why else chance


def _take_whole_title(text: str, library: Library, found: Understanding) -> str:
    """A title given in full, which may hold commas, numbers or everyday words."""
    if (rest := _take_title_with_key_or_number(text, library, found)) is not None:
        return rest
    spoken = plain(text)
    names = ((plain(name), entry) for entry in library.entries for name in (entry.title, *entry.other_titles))
    for name, entry in sorted(names, key=lambda pair: -len(pair[0])):
        everyday = all(word in vocabulary() or word.isdigit() for word in name.split())
        if (
            len(name) < 2
            or name not in spoken
            or (everyday and not re.search(r"learn|teach|load|song", spoken))
        ):
            continue
        pattern = r"(?<![a-z])" + r"[\W_]*".join(map(re.escape, name.replace(" ", ""))) + r"(?![a-z])"
        part = r"(?:\W*(?:part|section) (\w+)\)?)?"
        if match := re.search(pattern + part, text) or re.search(pattern + part, spoken):
            found.title = entry.title + (f" part {_in_digits(match[1])}" if match[1] else "")
            return _as_value(match)
    return text


def _take_title_with_key_or_number(text: str, library: Library, found: Understanding) -> str | None:
    """All of it goes to the library, which refuses a namesake in another key or with another number."""
    if not (ending := KEY_OR_NUMBER.search(text)):
        return None
    request = _SONG_REQUEST.match(text[: ending.start()])
    start = request.end() if request else 0
    name, title = text[start : ending.start()].strip(), text[start : ending.end()].strip()
    unusual = any(word not in vocabulary() for word in plain(name).split())
    if not (unusual or _NAMES_A_SONG.search(text)) or "lesson" in name or not library.search(name):
        return None
    if library.search(title, at_least=99):
        return None
    found.title = title
    return text[:start] + _VALUE + text[ending.end() :]


def _take_rough_title(clause: str, library: Library, found: Understanding) -> str:
    request = _SONG_REQUEST.match(clause)
    start = request.end() if request else 0
    query = re.sub(r"\b(?:please|now|instead|for me|today|next)\b", "", clause[start:]).strip()
    unusual = any(word not in vocabulary() for word in plain(query).split())
    title = re.sub(r" (?:part|section) \d+$", "", query)
    if found.title is None and unusual and library.search(title):
        found.title = query
        return clause[:start] + _VALUE
    return clause


def _as_value(match: re.Match[str]) -> str:
    return match.string[: match.start()] + _VALUE + match.string[match.end() :]


def _in_digits(text: str) -> str:
    units = "|".join(_UNITS[1:10])

    def tens(match: re.Match[str]) -> str:
        return str(20 + 10 * _TENS.index(match[1]) + (_UNITS.index(match[2]) if match[2] else 0))

    text = re.sub(rf"\b({'|'.join(_TENS)})(?:[ -]({units}))?\b", tens, text)
    text = re.sub(r"\b(?:a |one )?hundred(?:(?: and)? (\d\d)\b)?", lambda m: str(100 + int(m[1] or 0)), text)
    # "One" is mostly no number, as in "one more time" and "another one".
    text = re.sub(rf"\b({_BAR}|part|from) one\b|^one$", lambda match: f"{match[1] or ''} 1".strip(), text)
    others = "|".join(word for word in _UNITS if word != "one")
    return re.sub(rf"\b({others})\b", lambda match: str(_UNITS.index(match[1])), text)


def _take_bars(text: str, state: MachineState, found: Understanding) -> str:
    first, last = state.song.whole.first_bar, state.song.whole.last_bar
    number = r"(\d{1,5})(?![\d%]|\.\d| ?(?:percent|bpm|%))"
    readers: list[tuple[str, Callable[[re.Match[str]], tuple[int, int]]]] = [
        (rf"(?:from )?{_BAR} ?{number} ?{_TO} ?(?:{_BAR} )?{number}", lambda m: (int(m[1]), int(m[2]))),
        (rf"{_BAR} {number}(?:, ?\d+)*,? and {number}", lambda m: (int(m[1]), int(m[2]))),
        (
            rf"(?:from )?{_BAR} {number} (?:{_TO} (?:the )?(?:end|last(?: {_BAR})?)|on(?:wards?)?\b(?! my))",
            lambda m: (int(m[1]), last),
        ),
        (rf"(?:from|start(?:ing)? at) {_BAR} {number}", lambda m: (int(m[1]), last)),
        (rf"(?:the )?(?:first|opening) {number} {_BAR}", lambda m: (first, min(last, int(m[1])))),
        (rf"(?:the )?(?:last|final) {number} {_BAR}", lambda m: (max(first, last - int(m[1]) + 1), last)),
        (rf"(?:the )?(?:last|final) {_BAR}", lambda _: (last, last)),
        (r"(?:the )?first half", lambda _: (first, max(1, last // 2))),
        (r"(?:the )?(?:second|last) half", lambda _: (last // 2 + 1, last)),
        (rf"(?:the )?({'|'.join(_ORDINALS)}) {_BAR}", lambda m: _one_bar(_ORDINALS.index(m[1]) + 1)),
        (rf"(?:the )?(\d{{1,4}})(?:st|nd|rd|th) {_BAR}", lambda m: _one_bar(int(m[1]))),
        (rf"{_BAR} ?{number}", lambda m: _one_bar(int(m[1]))),
        (rf"(?:from )?(?<![\d.]){number} ?(?:-|to|through) ?{number}", lambda m: (int(m[1]), int(m[2]))),
    ]
    for index, section in enumerate(state.song.sections, 1):
        name = f"(?:part|section) {index}" + "".join(f"|{word} part" for word in _ORDINALS[index - 1 : index])
        if not _NAMES_A_SONG.search(text) and (match := re.search(rf"\b(?:the )?(?:{name})\b", text)):
            found.bars = (section.first_bar, section.last_bar)
            return _as_value(match)
    for pattern, read in readers:
        if match := re.search(rf"\b{pattern}", text):
            found.bars = read(match)
            return _as_value(match)
    return text


def _one_bar(number: int) -> tuple[int, int]:
    return number, number


def _take_tempo(text: str, state: MachineState, found: Understanding) -> str:
    now = state.tempo_multiplier
    written_bpm = state.beats_per_minute / now
    number, percent = r"(\d{1,4}(?:\.\d+)?)", r" ?(?:%|per ?cent)"
    readers: list[tuple[str, Callable[[re.Match[str]], float]]] = [
        (
            rf"{number}{percent} (slower|faster)",
            lambda m: now * (1 + float(m[1]) / (-100 if m[2] == "slower" else 100)),
        ),
        (
            rf"(slow|speed|faster)[a-z ]* by {number}{percent}",
            lambda m: now * (1 + float(m[2]) / (-100 if m[1] == "slow" else 100)),
        ),
        (rf"{number}{percent}(?: (?:of the )?(?:speed|tempo))?", lambda m: float(m[1]) / 100),
        (rf"{number} ?(?:bpm|beats (?:a|per) minute)", lambda m: float(m[1]) / written_bpm),
        (rf"{number} ?(?:x\b|×|times (?:the )?(?:speed|tempo))(?: speed)?", lambda m: float(m[1])),
        (
            rf"(?:tempo|speed) (?:to |of |at )?{number}",
            lambda m: float(m[1]) / (1 if float(m[1]) < 10 else written_bpm),
        ),
        (r"half (?:the |as )?(?:speed|tempo|time|fast|pace)", lambda _: 0.5),
        (r"3[ -]quarters? (?:speed|tempo)", lambda _: 0.75),
        (r"(?:double|twice) (?:the |as )?(?:speed|tempo|time|fast|pace)", lambda _: 2.0),
    ]
    for pattern, read in readers:
        if match := re.search(rf"\b{pattern}", text):
            found.tempo_multiplier = round(read(match), 3)
            return _as_value(match)
    return text


def _take_mode(text: str, state: MachineState, found: Understanding) -> str:
    patterns = {name: re.escape(name).replace("_", "[ _-]") for name in state.presets} | {
        "free_adaptive": r"free(?:[ _-](?:tempo|timing|time))?[ _-]adaptive|adaptive free|free(?= mode)",
        "fixed_adaptive": r"(?:fixed(?:[ _-](?:tempo|timing|time))?[ _-])?adaptive|fixed(?= mode)",
        "hint": r"(?<!fewer )hints?",
        "off": r"off(?= mode)|(?<=mode )off|(?<=mode to )off|^off$",
    }
    for name in sorted(patterns, key=lambda name: name != "free_adaptive"):
        if match := re.search(rf"\b(?:{patterns[name]})\b(?: (?:mode|preset|guidance))?", text):
            found.mode = name
            return _as_value(match)
    return text


def _take_note(text: str, _state: MachineState, found: Understanding) -> str:
    lead = (
        r"(?:how (?:do i|to) (?:play|finger)|(?:fingers?|fingering|holes|key|cover) (?:for|of|is)|where is)"
    )
    note = r"(?:an? |the )?(high |low )?(?:note )?([a-g])( ?flat|b| ?sharp|#)?([3-7])?(?![\w'])(?! [a-z]{4})"
    match = re.search(rf"({lead} ){note}", text)
    if not match:
        return text
    _, height, letter, accidental, octave = match.groups()
    alteration = {"flat": -1, "b": -1, "sharp": 1, "#": 1}.get((accidental or "").strip(), 0)
    octave_number = int(octave) if octave else 5 if height == "high " else 4
    found.pitch = 12 * (octave_number + 1) + SEMITONES_OF_LETTER[letter.upper()] + alteration
    return text[: match.end(1)] + _VALUE + text[match.end() :]


def _take_instrument(text: str, state: MachineState, found: Understanding) -> str:
    if size := re.search(rf"\b({'|'.join(map(str, KEYBOARDS))})[ -]keys?\b", text):
        found.instrument, found.keys = "piano", int(size[1])
        return _VALUE
    match = NAMING.search(text)
    if not match or re.search(r"\b(?:not|never|don'?t|used to|how)\b", text[: match.start()]):
        return text
    words = words_in(match)
    name = instrument_called(words)
    acoustic = bool(words & ACOUSTIC) if words & (ACOUSTIC | DIGITAL) else None
    if name is None or (name == state.instrument and acoustic in (None, state.acoustic)):
        return text
    found.instrument, found.acoustic = name, acoustic
    return _as_value(match)


def _take_partner(text: str, state: MachineState, found: Understanding) -> str:
    patterns: dict[Partner, str] = {
        "robot": r"(?:the )?robot(?:'?s piano)? (?:\w+ ){0,2}?(?:plays?|accompan\w+|partner)"
        r"(?: along)?(?: with me)?|with the robot(?:'?s piano)?",
        "orchestra": r"orchestra|backing(?: track)?",
        "duet": r"duet(?: partner)?|partner|accompany me|accompaniment"
        r"|play(?:ing)? (?:along )?with me|play the other part",
        "off": r"(?:play|let me play) (?:it )?(?:alone|solo|by myself|on my own)"
        if state.partner != "off"
        else "$^",
    }
    for partner, pattern in patterns.items():
        if match := re.search(rf"\b(?:{pattern})\b", text):
            declined = re.search(r"\b(?:no|not|without|off|stop|don'?t|enough)\b", text)
            found.partner = "off" if declined else partner
            return _VALUE if declined else _as_value(match)
    return text


def _take_hands(text: str, state: MachineState, found: Understanding) -> str:
    patterns: dict[Hands, str] = {
        "both": r"both hands|hands together|two hands",
        "left": "left hand",
        "right": "right hand",
    }
    for hands, pattern in patterns.items() if (found.instrument or state.instrument) == "piano" else ():
        if match := re.search(
            rf"\b(?:(?:just|only) )?(?:the |my )?(?:{pattern})\b(?: (?:only|alone))?", text
        ):
            found.hands = hands
            return _as_value(match)
    return text
