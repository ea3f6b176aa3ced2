"""A picture of the learner's keyboard: the keys to play now, and those that are down."""

from pygame import Color, FRect

from fipple.stage import theme
from fipple.stage.painter import Painter
from fipple.stage.performance import Performance
from music_machine.display.look import colour_of
from songs.fingering.suggesting import Finger, Place
from songs.hands import RIGHT
from songs.pitch import SEMITONES_OF_LETTER, pitch_name

_WHITE = frozenset(SEMITONES_OF_LETTER.values())
_WIDEST_KEY = 40
_BLACK_SHARE = 0.6


def draw_keyboard(painter: Painter, area: FRect, performance: Performance, now_s: float) -> None:
    painter.box(area, theme.PANEL, radius=14)
    state = performance.state
    chord = performance.chord_shown(now_s)
    hand_of = {note.pitch: note.hand for note in chord}
    fifths = {note.pitch: note.fifths for note in chord}
    known = performance.fingering.of(state.song).fingers
    places = (Place(note.quarters, note.hand, note.pitch) for note in chord)
    fingers = {place.pitch: known[place] for place in places if place in known}
    for hand, label, x, anchor in (
        (1, "Left", area.left + 18, "midleft"),
        (0, "Right", area.right - 18, "midright"),
    ):
        names = "  ".join(
            pitch_name(pitch, fifths[pitch]) for pitch in sorted(hand_of) if hand_of[pitch] == hand
        )
        text = (
            f"{label}: {names or '–'}"
            if state.hands in ("both", label.lower())
            else f"{label}: played for you"
        )
        painter.text(painter.fitted(text, 18, area.width / 3 - 30), (x, area.top + 20), 18, anchor=anchor)
    if beyond := performance.passage.out_of_reach:
        text = f"Notes beyond your keyboard, played for you: {beyond}"
        painter.text(text, (area.centerx, area.top + 20), 14, theme.ACCENT, "center")
    elif not state.acoustic and any(finger.suggested for finger in fingers.values()):
        painter.text(
            "A finger in brackets is a suggestion", (area.centerx, area.top + 20), 14, theme.QUIET, "center"
        )
    keys = _key_places(
        FRect(area.left + 14, area.top + 40, area.width - 28, area.height - 52), *state.keyboard
    )
    for pitch in sorted(keys, key=lambda pitch: pitch % 12 not in _WHITE):
        key, white = keys[pitch], pitch % 12 in _WHITE
        fill = (
            Color(colour_of(pitch, fifths[pitch]))
            if pitch in hand_of
            else theme.PAPER
            if white
            else theme.INK
        )
        painter.box(key, fill, radius=3)
        if pitch in hand_of:
            letter = "R" if hand_of[pitch] == RIGHT else "L"
            painter.text(
                letter,
                (key.centerx, key.bottom - 30),
                min(15, 1.2 * key.width),
                theme.TEXT,
                "center",
                bold=True,
            )
        elif pitch % 12 == 0:
            painter.text(
                pitch_name(pitch),
                (key.centerx, key.bottom - 10),
                min(12, 0.65 * key.width),
                theme.FAINT_INK,
                "center",
            )
        if pitch in performance.sounding:
            painter.disc((key.centerx, key.bottom - 12), min(8, 0.48 * key.width), theme.INK)
            painter.disc((key.centerx, key.bottom - 12), min(6, 0.36 * key.width), theme.GO)
    for pitch in fingers.keys() & keys.keys():
        _draw_finger(painter, keys[pitch], fingers[pitch], on_black=pitch % 12 not in _WHITE)


def _draw_finger(painter: Painter, key: FRect, finger: Finger, on_black: bool) -> None:
    """Over all the keys, since a black one is narrower than its number."""
    badge = FRect(0, 0, max(23, min(28, key.width)), 19)
    badge.center = (key.centerx, key.top + 11 if on_black else key.bottom - 50)
    paper, ink = (theme.PAPER, theme.INK) if finger.suggested else (theme.INK, theme.PAPER)
    painter.box(badge.inflate(2, 2), ink, radius=7)
    painter.box(badge, paper, radius=6)
    painter.text(finger.label, badge.center, 15, ink, "center", bold=not finger.suggested)


def _key_places(area: FRect, lowest: int, highest: int) -> dict[int, FRect]:
    whites = sum(pitch % 12 in _WHITE for pitch in range(lowest, highest + 1))
    width = min(_WIDEST_KEY, area.width / max(1, whites))
    x, places = area.centerx - whites * width / 2, {}
    for pitch in range(lowest, highest + 1):
        if pitch % 12 in _WHITE:
            places[pitch] = FRect(x + 0.5, area.top, width - 1, area.height)
            x += width
        else:
            places[pitch] = FRect(
                x - width * _BLACK_SHARE / 2, area.top, width * _BLACK_SHARE, area.height * _BLACK_SHARE
            )
    return places
