"""What a transcript amounts to: noise, counting, a call to the teacher, or a short answer."""

import re
from itertools import takewhile

from rapidfuzz import fuzz

from manager.comfort.discomfort import is_discomfort
from manager.voice.hearing.transcriber import Transcript


def set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_STOPS = set_of("stop wait pause halt ouch ow enough")
_WISHES = _STOPS | set_of(
    "help no again slower slow faster fast hurts hurt hold cancel quit restart sorry teacher tempo "
    "gloves mode song what why how can please start hello listen louder quieter let"
)
_ANSWERS = set_of(
    "yes yeah yep sure ok okay ready nope go play next skip back thanks pardon easier harder force hint bye"
)
_NUMBERS = set_of("zero one two three four five six seven eight nine ten eleven twelve")
_COUNTING = _NUMBERS | set_of(
    "won to too tree free for fore ate and an a e b c d f g "
    "ta ti tah tee rest do re mi fa sol so la da dum trip triplet"
)
_HAILS = set_of("hey hi hello ok okay")
_ARTICLES = set_of("a the my your our his her their")
_NOISES = set_of(
    "uh um er erm ah aha beep ahem oh hm hmm mm mmm huh ugh eh ha haha ooh pfft shh you the cough coughs"
)
# Whisper learned from subtitles, and writes their sign-offs over noise.
_SUBTITLES = re.compile(
    r"(?:thanks?|thank you) for (?:watching|listening)|subscribe|subtitles? by|next video"
)
_BABBLE = re.compile(r"\b(\w+)(?:-\1){3}")
_ANNOTATION = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|[♪♫]")
_SHORT_ANSWER = re.compile(
    r"(?:yes|yeah|yep|sure|ok|okay|all right|alright|of course|no|nope|not yet|not now|(?:i'm |i am )?ready"
    r"|start|go on|let's go)(?: please| thanks| thank you)?"
)
_NUMBER = re.compile(rf"(?:\d+|{'|'.join(sorted(_NUMBERS))})(?: minutes| years| years old)?")
_MISHEARD_NUMBERS = {"for": "four", "fore": "four", "to": "two", "too": "two", "won": "one", "ate": "eight"}
_MISHEARD_BAR = re.compile(
    r"(?<!this )(?<!that )(?<!next )(?<!last )(?<!first )(?<!the )(?<!a )"
    rf"\b((?:bar|measure)[ -])({'|'.join(_MISHEARD_NUMBERS)})"
    r"\b(?=\W*$|[,.]| (?:to|and|through|again|please)\b)",
    re.IGNORECASE,
)
_MISHEARD_WORD_BAR = re.compile(
    rf"\b(?:mar|par|barre?)(s?)(?=[ -](?:\d|{'|'.join(sorted(_NUMBERS))}))", re.IGNORECASE
)


def words_of(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.casefold().replace("’", "'"))


def spoken_text(transcript: Transcript, voice_chance: float) -> str:
    """The words, or nothing if this was a cough or music. `voice_chance` is the detector's highest."""
    text = " ".join(_ANNOTATION.sub("", transcript.text).split())
    signs_of_noise = (voice_chance < 0.7, transcript.log_chance < -1.0, transcript.no_speech_chance > 0.45)
    doubtful = sum(signs_of_noise) >= 2 or voice_chance < 0.45
    babble = _BABBLE.search(text.casefold())
    doubtful |= babble is not None and babble[1] not in _WISHES
    if doubtful or _NOISES.issuperset(words_of(text)) or _SUBTITLES.search(text.casefold()):
        return ""
    text = _MISHEARD_WORD_BAR.sub(r"bar\1", re.sub(r"\bR(?=\d)", "bar ", text))
    return _MISHEARD_BAR.sub(lambda match: match[1] + _MISHEARD_NUMBERS[match[2].casefold()], text)


def is_counting(text: str, name: str) -> bool:
    """In a take. A count is often misheard, so a lone word or two must be a wish to end the take."""
    if not (words := words_of(text)):
        return True
    if _WISHES.intersection(words) or {"bar", "bars"}.intersection(words[:-1]) or names(text, name):
        return False
    counts = sum(word.isdigit() or word in _COUNTING for word in words)
    return len(words) == 1 or counts >= len(words) / 2


def is_grunt(text: str, name: str) -> bool:
    """Over the teacher's speech. Whisper makes a word of most coughs, so a lone one must mean something."""
    first, *others = words_of(text)
    return not (others or first in _WISHES | _ANSWERS | _NUMBERS or first.isdigit() or names(text, name))


def is_courtesy(text: str) -> bool:
    return " ".join(words_of(text)) in ("please", "thanks", "thank you")


def is_distress(text: str) -> bool:
    words = set(words_of(text))
    return is_discomfort(text) or ("stop" in words and words <= _STOPS | {"please", "it", "now", "oh", "no"})


def could_not_fit(text: str, voiced_s: float) -> bool:
    """Whisper makes a whole phrase of a scrap of echo. Quick speech has some 20 letters a second."""
    return len("".join(words_of(text))) > 6 + 20 * voiced_s


def names(text: str, name: str) -> bool:
    """Whisper often gets an odd name slightly wrong. As the first or last word, that will do."""
    words, length, wanted = words_of(text), len(words_of(name)), sound_of("".join(words_of(name)))
    words = words[len(words) > 1 and words[0] in _HAILS :]
    ends = [words[:length], words[-length:]]
    if "teacher" in words[:1] or (words[-1] == "teacher" and not _ARTICLES.intersection(words[-2:])):
        return True
    sounds = [sound_of("".join(words[start : start + length])) for start in range(len(words))]
    return wanted in sounds or (
        len(wanted) > 3 and any(sound_of("".join(end))[1:] == wanted[1:] for end in ends)
    )


def without_count(text: str) -> str:
    """What follows the counting in "One, two, three, stop"."""
    written = text.split()
    counted = len(
        list(takewhile(lambda word: _NUMBERS.issuperset(words_of(word)) or word[0].isdigit(), written))
    )
    return " ".join(written[counted:]) if 1 < counted < len(written) else text


def joined(before: str, after: str) -> str:
    """Whisper ends each stretch with a full stop, and shows by its next letter whether that was right."""
    return f"{before.removesuffix('.') if after[:1].islower() else before} {after}".strip()


def is_echo(text: str, teacher_said: str) -> bool:
    words = words_of(text)
    return len(words) > 2 and fuzz.partial_ratio(" ".join(words), " ".join(words_of(teacher_said))) > 90


def only_calls(text: str, name: str) -> bool:
    words = words_of(text)
    return names(text, name) and len(words) <= len(words_of(name)) + (words[0] in _HAILS)


def is_short_answer(text: str) -> bool:
    return bool(_SHORT_ANSWER.fullmatch(" ".join(words_of(text))))


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(" ".join(words_of(text))))


def sound_of(word: str) -> str:
    """Spellings that sound alike come out alike: Fipple, Fibble and Phipple."""
    word = re.sub("[pt]h", "f", word).translate(str.maketrans("bdgvzyc", "ptkfsik"))
    return re.sub(r"(.)\1+", r"\1", re.sub(r"(?<=[^aeiou])(?:le|[aeiou]l+)$", "l", word))
