"""The commands that bring a machine to the state that a place in a script expects."""

from collections.abc import Iterable, Iterator

from manager.functions.calls import LoadSong, SetInstrument, SetPartner
from music_machine import commands
from music_machine.commands import Command, SetVolume
from music_machine.state import MachineState
from songs.score import WHOLE_BARS


def commands_between(
    now: MachineState, wanted: MachineState, scripted: Iterable[Command]
) -> Iterator[Command]:
    """A volume that the script never sets stays as it is, and so does a strength lowered for pain."""
    if new_seat := (now.instrument, now.keyboard) != (wanted.instrument, wanted.keyboard):
        keys = wanted.keyboard[1] - wanted.keyboard[0] + 1
        yield SetInstrument(instrument=wanted.instrument, keys=keys, acoustic=wanted.acoustic or None)
    if new_song := new_seat or now.song != wanted.song:
        yield LoadSong(song_title=wanted.song.title)
    if wanted.hands != ("both" if new_song else now.hands):
        yield commands.SelectHands(hands=wanted.hands)
    selected = (wanted.song.whole, WHOLE_BARS) if new_song else (now.segment, now.trim)
    if (wanted.segment, wanted.trim) != selected:
        first_note, last_note = (note or None for note in wanted.trim)
        yield commands.SelectSegment(
            begin=wanted.segment.first_bar,
            end=wanted.segment.last_bar,
            first_note=first_note,
            last_note=last_note,
        )
    for name, haptics in wanted.presets.items():
        if now.presets.get(name) != haptics:
            yield commands.DefineHapticPreset(name=name, **haptics.model_dump())
    if new_mode := now.mode != wanted.mode:
        yield commands.SetHapticMode(mode=wanted.mode)
    if wanted.partner != ("off" if new_song or new_mode else now.partner):
        yield SetPartner(partner=wanted.partner)
    if now.accompaniment != wanted.accompaniment:
        yield commands.SetAccompaniment(style=wanted.accompaniment)
    if now.tempo_multiplier != wanted.tempo_multiplier:
        yield commands.ModifyTempo(tempo_multiplier=wanted.tempo_multiplier)
    if now.overlay != wanted.overlay:
        yield commands.ToggleVisual(state=wanted.overlay)
    if now.score_hidden != wanted.score_hidden:
        yield commands.HideScore(state=wanted.score_hidden)
    if now.voice_speed != wanted.voice_speed:
        yield commands.SetVoiceSpeed(speed=wanted.voice_speed)
    for channel in sorted({command.channel for command in scripted if isinstance(command, SetVolume)}):
        if (level := wanted.levels[channel]) != now.levels[channel]:
            yield SetVolume(channel=channel, volume=level.volume, muted=level.muted)
