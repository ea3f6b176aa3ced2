"""The buttons under the score."""

from collections.abc import Callable
from functools import partial

from pygame import FRect

from fipple.stage import theme
from fipple.stage.painter import Action, Painter
from music_machine import commands
from music_machine.commands import FASTEST_TEMPO, SLOWEST_TEMPO, Command
from music_machine.haptics.settings import PRESETS
from music_machine.judging.passage import Hands
from music_machine.state import MachineState
from songs.score import WHOLE_BARS, Segment

Do = Callable[[Command], None]
Choose = Callable[[Command], Action | None]

_TEMPO_STEP = 0.05
_GAP = 8
_TIMES = {2: "2nd", 3: "3rd"}


def mode_label(mode: str) -> str:
    return mode.replace("_", " ").capitalize()


class Strip:
    """Hands out places from left to right."""

    def __init__(self, left: float, top: float, height: float) -> None:
        self._next = FRect(left, top, 0, height)

    def take(self, width: float, gap: float = _GAP) -> FRect:
        place = FRect(self._next.left, self._next.top, width, self._next.height)
        self._next.left += width + gap
        return place


def draw_controls(painter: Painter, area: FRect, state: MachineState, do: Do, stop: Action) -> None:
    painter.box(area, theme.PANEL, radius=14)
    practising = state.activity == "practice"

    def unless_practising(command: Command) -> Action | None:
        return None if practising else partial(do, command)

    def start() -> None:
        stop()
        do(commands.StartSession())

    top = Strip(area.left + 12, area.top + 10, 40)
    if practising:
        painter.button(top.take(112), "Stop (Esc)", stop, theme.STOP, name="Stop", size=18)
    else:
        painter.button(top.take(112), "Start", start, theme.GO, size=18)
    if state.activity == "reference":
        painter.button(top.take(92, 20), "Stop", stop, theme.STOP)
    else:
        painter.button(top.take(92, 20), "Listen", unless_practising(commands.PlayReference()))

    def tempo_by(step: float) -> Action | None:
        multiplier = min(FASTEST_TEMPO, max(SLOWEST_TEMPO, round(state.tempo_multiplier + step, 2)))
        changes = multiplier != state.tempo_multiplier
        return unless_practising(commands.ModifyTempo(tempo_multiplier=multiplier)) if changes else None

    painter.text("Tempo", top.take(50, 4).midleft, 15, theme.QUIET)
    tempo = f"{state.tempo_multiplier:.0%}"
    painter.stepper(top.take(128, 20), "tempo", tempo, tempo_by(-_TEMPO_STEP), tempo_by(_TEMPO_STEP))

    whole, first, last = state.song.whole, state.segment.first_bar, state.segment.last_bar

    def bars(begin: int, end: int) -> Action | None:
        possible = (
            begin in whole
            and end in whole
            and begin <= end
            and (Segment(begin, end), WHOLE_BARS) != (state.segment, state.trim)
        )
        return unless_practising(commands.SelectSegment(begin=begin, end=end)) if possible else None

    def stepper(name: str, bar: int, down: Action | None, up: Action | None) -> None:
        place, number, time = top.take(124), state.song.bar_names.number(bar), state.song.bar_names.time(bar)
        painter.stepper(place, name, number if time == 1 else "", down, up)
        if time > 1:
            painter.text(number, (place.centerx, place.centery - 7), 17, anchor="center", bold=True)
            which = _TIMES.get(time, f"{time}th")
            painter.text(f"{which} time", (place.centerx, place.centery + 11), 12, theme.ACCENT, "center")

    painter.text("Bars", top.take(36, 4).midleft, 15, theme.QUIET)
    stepper("first bar", first, bars(first - 1, last), bars(first + 1, max(last, first + 1)))
    painter.text("to", top.take(16).center, 15, theme.QUIET, "center")
    stepper("last bar", last, bars(min(first, last - 1), last - 1), bars(first, last + 1))
    painter.button(top.take(56), "All", bars(whole.first_bar, whole.last_bar))

    bottom = Strip(area.left + 12, area.top + 58, 36)
    (_draw_piano_choices if state.instrument == "piano" else _draw_modes)(
        painter, bottom, state, unless_practising
    )
    toggles = Strip(area.right - 12 - 2 * 104 - 5, area.top + 58, 36)
    for label, on, command in (
        ("My notes", state.overlay, commands.ToggleVisual(state=not state.overlay)),
        ("Hide score", state.score_hidden, commands.HideScore(state=not state.score_hidden)),
    ):
        painter.button(
            toggles.take(104, 5), label, partial(do, command), theme.ACCENT if on else None, size=15
        )


def _draw_modes(painter: Painter, bottom: Strip, state: MachineState, unless_practising: Choose) -> None:
    painter.text("Gloves", bottom.take(52, 4).midleft, 15, theme.QUIET)
    for mode in PRESETS:
        width = 126 if "adaptive" in mode else 62
        lit = theme.ACCENT if mode == state.mode and state.partner == "off" else None
        choose = unless_practising(commands.SetHapticMode(mode=mode))
        painter.button(bottom.take(width, 5), mode_label(mode), choose, lit, size=15)
    bottom.take(2)
    if state.mode not in PRESETS:
        painter.text(
            painter.fitted(mode_label(state.mode), 15, 90, True),
            bottom.take(90).midleft,
            15,
            theme.ACCENT,
            bold=True,
        )


def _draw_piano_choices(
    painter: Painter, bottom: Strip, state: MachineState, unless_practising: Choose
) -> None:
    painter.text("Hands", bottom.take(52, 4).midleft, 15, theme.QUIET)
    choices: tuple[Hands, ...] = ("left", "both", "right")
    for hands in choices:
        choose = unless_practising(commands.SelectHands(hands=hands))
        painter.button(
            bottom.take(68, 5),
            hands.capitalize(),
            choose,
            theme.ACCENT if hands == state.hands else None,
            size=15,
        )
    bottom.take(10)
    for timing, mode, label in (("fixed", "off", "Metronome"), ("free", "free_adaptive", "Wait for me")):
        choose = unless_practising(commands.SetHapticMode(mode=mode))
        painter.button(
            bottom.take(120, 5),
            label,
            choose,
            theme.ACCENT if timing == state.haptics.timing else None,
            size=15,
        )
