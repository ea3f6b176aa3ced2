"""What the words written in a score ask for."""

import re

from songs.formats.repeats import Signs
from songs.score import DirectionKind
from songs.swing import EIGHTHS, SIXTEENTHS, STRAIGHT, Swing

_DIRECTIONS: dict[DirectionKind, str] = {
    "crescendo": r"cresc",
    "diminuendo": r"dim\b|dimin|decresc|smorz|morendo",
    "ritardando": r"rit\b|ritard|riten|rall|allarg|slentando|calando|slower|langsamer|meno mosso",
    "free": r"accel|string|rubato|ad lib|cadenza|freely|stretto|più mosso|piu mosso",
    "a_tempo": r"a tempo|tempo (?:i\b|1|primo)",
}
_USUAL_BEATS_PER_MINUTE = {
    **{"grave": 40, "largo": 50, "lento": 54, "larghetto": 62, "adagio": 66, "andantino": 92, "andante": 84},
    **{"moderato": 108, "allegretto": 112, "allegro": 132, "vivace": 152, "prestissimo": 200, "presto": 176},
}
# What may follow the word, so that "Swing low" and "straight mute" say nothing of the rhythm.
_OF_THE_RHYTHM = (
    r"(?!\s*[a-z])|\s+(?:feel|style|tempo|time|rhythm|beat|groove|blues|ballad|waltz|jazz|rock|it\b"
    r"|(?:the |all )?(?:eighth|quaver|sixteenth|semiquaver|8|16))"
)
_SWUNG = re.compile(rf"\b(?:swing(?:ing|in|y)?|swung|shuffle)(?:{_OF_THE_RHYTHM})")
_NOT_SWUNG = re.compile(
    rf"\bstraight(?:{_OF_THE_RHYTHM})|\beven (?:eighth|quaver|8|sixteenth|16)"
    r"|\b(?:no|not|non|don.?t|without|end|stop)[ -](?:swing|swung|shuffle)|\bswing off\b"
)


def swing_in(words: str) -> Swing | None:
    plain = words.casefold()
    if _NOT_SWUNG.search(plain):
        return STRAIGHT
    if not _SWUNG.search(plain):
        return None
    quick = re.search(r"\b(?:16th|sixteenth|semiquaver)", plain)
    return Swing(pair_quarters=SIXTEENTHS if quick else EIGHTHS)


def direction_in(words: str) -> DirectionKind | None:
    found = (
        kind for kind, pattern in _DIRECTIONS.items() if re.search(rf"\b(?:{pattern})", words, re.IGNORECASE)
    )
    return next(found, None)


def usual_tempo(words: str) -> int | None:
    """Beats a minute."""
    return next(
        (
            _USUAL_BEATS_PER_MINUTE[w]
            for w in re.findall(r"\w+", words.casefold())
            if w in _USUAL_BEATS_PER_MINUTE
        ),
        None,
    )


def read_jump(words: str, signs: Signs) -> None:
    plain = re.sub(r"[^a-z]", "", words.casefold())
    target = r"(?:al(?:fine|coda))?"
    signs.da_capo |= bool(re.fullmatch(rf"(?:dc|dacapo){target}", plain))
    signs.dal_segno |= bool(re.fullmatch(rf"(?:ds|dalsegno){target}", plain))
    signs.to_coda |= plain in ("tocoda", "alcoda", "dacoda")
    signs.fine |= plain == "fine"
    signs.segno |= plain == "segno"
    signs.coda |= plain == "coda"


def sort_out_codas(bars: list[Signs]) -> None:
    """The same sign often stands both where the player leaves and where the coda begins."""
    marked = [bar for bar in bars if bar.coda]
    if len(marked) > 1 and not any(bar.to_coda for bar in bars):
        marked[0].to_coda, marked[0].coda = True, False
