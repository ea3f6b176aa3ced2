"""The instrument, the gloves and the sound. Changing a glove setting makes a preset called custom."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from pygame import FRect

from fipple.stage import theme
from fipple.stage.controls import Do, Strip, mode_label
from fipple.stage.painter import Action, Painter
from manager.functions.calls import SetInstrument, SetPartner
from music_machine.commands import (
    AdjustComfort,
    Command,
    DefineHapticPreset,
    SetAccompaniment,
    SetHapticMode,
    SetVolume,
)
from music_machine.haptics.settings import PRESETS
from music_machine.state import (
    CHANNELS,
    KEYBOARDS,
    Accompaniment,
    Channel,
    MachineState,
    Partner,
    is_always_acoustic,
)
from songs.flute import FINGERS
from songs.winds import WINDS

Adjust = Callable[[AdjustComfort], None]

_CUSTOM = "custom"
_ROW = 44
_TOLERANCES_S = (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1.0, 2.0, 3.0, 5.0)
_MOST_PRESETS_SHOWN = 4
_INSTRUMENTS = {"flute": "Flute", "piano": "Piano"} | {
    name: wind.button for name, wind in WINDS.items() if not wind.german_of
}
_BAROQUE = {name: wind.german_of for name, wind in WINDS.items() if wind.german_of}
_GERMAN = {baroque: german for german, baroque in _BAROQUE.items()}


def draw_settings(painter: Painter, area: FRect, state: MachineState, do: Do, adjust: Adjust) -> None:
    painter.box(area, theme.PANEL, radius=14)
    _draw_instruments(painter, FRect(area.left + 22, area.top + 10, area.width - 44, 32), state, do)
    _draw_hearing_and_partner(painter, Strip(area.left + 22, area.top + 48, 32), state, do)
    if state.wind and state.partner == "off":
        _draw_gloves(painter, FRect(area.left + 22, area.top + 104, 500, 0), state, do)
    sound = FRect(area.left + 560, area.top + 104, min(area.width - 582, 360), 0)
    painter.text("Sound", sound.topleft, 20, bold=True)
    if state.has_band:
        _draw_accompaniment(painter, FRect(sound.left + 90, sound.top - 6, 208, 28), state, do)
    for index, channel in enumerate(CHANNELS):
        _draw_channel(painter, sound.move(0, 26 + index * 50), channel, state, do)
    if state.can_wear_gloves:
        _draw_comfort(painter, sound.move(0, 236), state, adjust)


def _draw_accompaniment(painter: Painter, area: FRect, state: MachineState, do: Do) -> None:
    styles = get_args(Accompaniment) if state.style else ("auto", "off")
    index = styles.index(state.accompaniment) if state.accompaniment in styles else 0
    before, after = (
        _when_idle(state, do, SetAccompaniment(style=styles[(index + step) % len(styles)]))
        for step in (-1, 1)
    )
    painter.stepper(area, "accompaniment", f"Band: {styles[index]}", before, after)


def _draw_comfort(painter: Painter, area: FRect, state: MachineState, adjust: Adjust) -> None:
    painter.text("This learner, in every mode", area.topleft, 20, bold=True)
    strip = Strip(area.left, area.top + 28, 30)
    painter.text("Spare", strip.take(60).midleft, 15, theme.QUIET)
    for finger in FINGERS:
        spared = finger in state.spared
        change = AdjustComfort(unspare=(finger,)) if spared else AdjustComfort(spare=(finger,))
        label, colour = _finger_label(finger), theme.STOP if spared else None
        painter.button(
            strip.take(36, 4), label, partial(adjust, change), colour, name=f"spare {label}", size=15
        )
    strip = Strip(area.left, area.top + 63, 30)
    painter.text("At most", strip.take(60).midleft, 15, theme.QUIET)
    weaker, stronger = (
        partial(adjust, AdjustComfort(strength=round(min(1.0, max(0.0, state.strength_allowed + step)), 2)))
        for step in (-0.1, 0.1)
    )
    painter.stepper(strip.take(170), "strength allowed", f"{state.strength_allowed:.0%}", weaker, stronger)


def _finger_label(finger: int) -> str:
    return f"{'LR'[finger // 3]}{finger % 3 + 1}"


def _choice(painter: Painter, place: FRect, label: str, on: bool, click: Action | None) -> None:
    painter.button(place, label, click, theme.ACCENT if on else None, size=15)


def _when_idle(state: MachineState, do: Do, command: Command) -> Action | None:
    return None if state.activity == "practice" else partial(do, command)


def _draw_instruments(painter: Painter, row: FRect, state: MachineState, do: Do) -> None:
    strip = Strip(row.left, row.top, row.height)
    painter.text("Instrument", strip.take(86).midleft, 15, theme.QUIET)
    widths = {instrument: 40 + 7 * len(label) for instrument, label in _INSTRUMENTS.items()}
    squeeze = min(1, (row.right - strip.take(0, 0).left - 5 * len(widths)) / sum(widths.values()))
    for instrument, label in _INSTRUMENTS.items():
        on = instrument == _BAROQUE.get(state.instrument, state.instrument)
        choose = _when_idle(state, do, SetInstrument(instrument=instrument))
        _choice(painter, strip.take(widths[instrument] * squeeze, 5), label, on, choose)


def _draw_hearing_and_partner(painter: Painter, strip: Strip, state: MachineState, do: Do) -> None:
    painter.text("Partner", strip.take(86).midleft, 15, theme.QUIET)
    for partner in get_args(Partner):
        choose, label = _when_idle(state, do, SetPartner(partner=partner)), partner.replace("off", "none")
        _choice(
            painter, strip.take(40 + 7 * len(label), 5), label.capitalize(), partner == state.partner, choose
        )
    strip.take(14)
    if other := (_GERMAN | _BAROQUE).get(state.instrument):
        choose = _when_idle(state, do, SetInstrument(instrument=other))
        _choice(painter, strip.take(160), "German fingering", state.instrument in _BAROQUE, choose)
    if not is_always_acoustic(state.instrument):
        choose = _when_idle(
            state, do, SetInstrument(instrument=state.instrument, acoustic=not state.acoustic)
        )
        _choice(painter, strip.take(150), "By microphone", state.acoustic, choose)
    if state.instrument == "piano":
        count = state.keyboard[1] - state.keyboard[0] + 1
        fewer = max((size for size in KEYBOARDS if size < count), default=None)
        more = min((size for size in KEYBOARDS if size > count), default=None)
        down, up = (
            _when_idle(state, do, SetInstrument(instrument="piano", keys=size)) if size else None
            for size in (fewer, more)
        )
        painter.stepper(strip.take(150), "keys", f"{count} keys", down, up)


def _draw_gloves(painter: Painter, area: FRect, state: MachineState, do: Do) -> None:
    haptics = state.presets[state.mode]
    locked = state.activity == "practice"
    tops = iter(area.top + 28 + index * _ROW for index in range(9))

    def row(label: str) -> Strip:
        strip = Strip(area.left, next(tops), 38)
        painter.text(label, strip.take(86).midleft, 15, theme.QUIET)
        return strip

    def customise(changes: dict[str, Any]) -> None:
        do(DefineHapticPreset(name=_CUSTOM, **haptics.model_dump() | changes))
        do(SetHapticMode(mode=_CUSTOM))

    def change(**changes: Any) -> Action | None:
        return None if locked else partial(customise, changes)

    choice = partial(_choice, painter)
    heading = "Gloves (stop the practice to change them)" if locked else f"Gloves: {mode_label(state.mode)}"
    painter.text(painter.fitted(heading, 20, area.width, True), area.topleft, 20, bold=True)
    strip = row("Timing")
    for timing, label in (("fixed", "Metronome"), ("free", "Wait for me")):
        choice(strip.take(130), label, haptics.timing == timing, change(timing=timing))
    strip = row("Guide on")
    for trigger in ("every_note", "wrong_notes", "unplayed_notes"):
        guide = tuple(sorted({*haptics.guide} ^ {trigger}))
        choice(strip.take(130), mode_label(trigger), trigger in haptics.guide, change(guide=guide))
    strip = row("Push")
    for hold, label in (("sustained", "Sustained"), ("onset", "Onset only")):
        choice(strip.take(130), label, haptics.hold == hold, change(hold=hold))
    weaker, stronger = (round(min(1.0, max(0.1, haptics.strength + step)), 2) for step in (-0.1, 0.1))
    strength = f"{haptics.strength:.0%}"
    painter.stepper(
        row("Strength").take(170), "strength", strength, change(strength=weaker), change(strength=stronger)
    )
    shorter = max((s for s in _TOLERANCES_S if s < haptics.tolerance_s), default=haptics.tolerance_s)
    longer = min((s for s in _TOLERANCES_S if s > haptics.tolerance_s), default=haptics.tolerance_s)
    strip, tolerance = row("Tolerance"), f"{haptics.tolerance_s:g} s"
    painter.stepper(
        strip.take(170), "tolerance", tolerance, change(tolerance_s=shorter), change(tolerance_s=longer)
    )
    painter.text("before an unplayed note is guided", strip.take(0).midleft, 13, theme.QUIET)
    strip = row("Fingers")
    for finger in FINGERS:
        fingers = tuple(sorted({*haptics.fingers} ^ {finger}))
        choice(strip.take(54), _finger_label(finger), finger in haptics.fingers, change(fingers=fingers))
    if composed := [name for name in state.presets if name not in PRESETS][-_MOST_PRESETS_SHOWN:]:
        strip = row("Presets")
        for name in composed:
            choose = None if locked else partial(do, SetHapticMode(mode=name))
            choice(strip.take(98, 5), mode_label(name), name == state.mode, choose)


def _draw_channel(painter: Painter, area: FRect, channel: Channel, state: MachineState, do: Do) -> None:
    level = state.levels[channel]

    label = ("flute" if state.wind else "piano") if channel == "flute" else channel

    def move(share: float) -> None:
        if (volume := round(share * 20) / 20) != level.volume:
            do(SetVolume(channel=channel, volume=volume))

    painter.text(
        f"{label.capitalize()}  {level.volume:.0%}",
        area.topleft,
        15,
        theme.QUIET,
    )
    painter.slider(
        FRect(area.left + 8, area.top + 14, area.width - 110, 32), f"{channel} volume", level.volume, move
    )
    painter.button(
        FRect(area.right - 78, area.top + 14, 78, 30),
        "Muted" if level.muted else "Mute",
        partial(do, SetVolume(channel=channel, muted=not level.muted)),
        theme.STOP if level.muted else None,
        name=f"mute {channel}",
        size=15,
    )
