"""What the coach does about each thing that a learner can ask for."""

import re

from manager.functions.calls import SetInstrument
from manager.functions.recordings import Recordings
from manager.teachers.coach import feedback, levers
from manager.teachers.coach.hearing.meant import Understanding
from manager.teachers.coach.hearing.values import dictated_in
from manager.teachers.coach.hearing.volume import VOLUME_WISHES, channels_meant
from manager.teachers.coach.lesson import Lesson
from manager.teachers.coach.thread import Thread
from manager.teachers.coach.turn import Turn
from music_machine.commands import HideScore, SetAccompaniment, SetVoiceSpeed, SetVolume, ToggleVisual
from music_machine.state import CHANNELS, MachineState, label_of
from songs.accompaniment.styles import Style
from songs.errors import BadInput
from songs.finding import Wanted, to_offer
from songs.hands import for_piano
from songs.library import Library
from songs.score import Segment

_VOLUME_STEP, _VOICE_STEP, _SLOWEST_VOICE, _FASTEST_VOICE = 0.15, 0.15, 0.6, 1.4
_PARTNERS = {
    "off": "You will play alone.",
    "duet": "I will play the other part. Set any pace, and I will follow you.",
    "robot": "The robot's piano will play the other part, at your pace.",
    "orchestra": "The orchestra will follow you, at any pace.",
}
_MODES = {
    "no_help": "off",
    "wait_for_me": "free_adaptive",
    "tap_only": "hint",
    "full_guidance": "force",
    "help_on_slips": "fixed_adaptive",
}
_STYLES: dict[Style, tuple[str, str]] = {
    "oompah": (r"oom|waltz|march|polka", "an oom-pah"),
    "arpeggio": (r"arpeggi|broken|ripp|alberti", "broken chords"),
    "strum": (r"strum|guitar", "a strummed guitar"),
    "walking": (r"walking|jazz|swing", "a walking bass"),
    "chords": (r"block|plain|h[eo]ld|sustain|hymn", "held chords"),
}
_WANT_GLOVES = ("tap_only", "full_guidance", "help_on_slips")
_NEEDS_MORE = {
    "set_bars": "Which bars would you like? Say, for example, bars 3 to 6.",
    "bars_with_a_gap": "I can take only bars that follow on from each other. Which shall it be?",
    "set_tempo": "Which tempo would you like? Say slower, faster, or a number such as 70%.",
    "set_mode": "Which mode would you like: force, hint, fixed adaptive, free adaptive or off?",
    "set_instrument": "Which instrument would you like: the flute, a recorder or the piano?",
    "set_hands": "Which hand shall it be? Say left hand only, or right hand only.",
    "speak_otherwise": "Shall I speak slower, or faster?",
    "remember_this": "What shall I note? Say remember that, and then your words.",
}


class Requests:
    def __init__(
        self, lesson: Lesson, library: Library, thread: Thread, recordings: Recordings | None
    ) -> None:
        self._recordings = recordings
        self._lesson = lesson
        self._library = library
        self._thread = thread
        self._channels = CHANNELS
        """Those whose volume was changed last."""

    def apply_values(self, turn: Turn, heard: Understanding) -> bool:
        lesson = self._lesson
        if heard.instrument:
            change = SetInstrument(instrument=heard.instrument, keys=heard.keys, acoustic=heard.acoustic)
            before = turn.state
            turn.load(self._library.find(turn.state.song.title), change)
            turn.say(f"The {label_of(heard.instrument)} it is.")
            if turn.state.acoustic:
                turn.say("To hear it, I need the microphone.")
            elif before.acoustic and turn.at_piano:
                turn.say("I will hear it through MIDI.")
            if heard.instrument != before.instrument:
                lesson.change_instrument()
            else:
                _restore_selection(turn, before)
        needs_the_left_hand = heard.hands in ("left", "both")
        if heard.title:
            piece = needs_the_left_hand and lesson.for_both_hands(turn, heard.title)
            if not lesson.open_song(turn, piece or heard.title):
                return False
        elif needs_the_left_hand:
            lesson.tell_of_both_hands(turn)
        hands_are_set = not (heard.hands and turn.at_piano) or levers.set_hands(turn, heard.hands)
        if heard.hands in ("left", "right") and not turn.at_piano:
            lesson.mode_chosen = lesson.mode_asked_for = True
            levers.note_wish_for_gloves(turn, True)
            levers.guide_one_hand(turn, f"{heard.hands}_hand")
        if heard.mode:
            lesson.mode_chosen = lesson.mode_asked_for = True
            if heard.mode != "off":
                levers.note_wish_for_gloves(turn, True)
            turn.here.refused_modes.discard(heard.mode)
            levers.set_mode(turn, heard.mode)
        if heard.partner:
            if not turn.seat(heard.partner, self._library):
                return False
            lesson.mode_chosen = True
            turn.say(_PARTNERS[heard.partner])
            if turn.at_piano and turn.state.hands != "both":
                turn.say(f"You have the {turn.state.hands} hand.")
        if heard.tempo_multiplier is not None:
            levers.set_tempo(turn, heard.tempo_multiplier)
            if heard.tempo_is_a_guess:
                turn.say(
                    f"That is {turn.state.beats_per_minute:.0f} beats a minute. Add bpm or per cent to "
                    "be sure."
                )
        if heard.bars:
            if not levers.select(turn, *heard.bars):
                return False
            lesson.choose_passage(turn.state.segment)
        return hands_are_set

    def grant(self, turn: Turn, wish: str, heard: Understanding) -> None:
        lesson, state = self._lesson, turn.state
        lesson.mode_chosen |= wish in ("more_help", "less_help", "keep_time", *_MODES)
        lesson.mode_asked_for |= wish in _MODES
        of_the_gloves = "glove" in heard.text or (
            wish == "no_help" and (state.paused or " them" in heard.text)
        )
        if wish in _WANT_GLOVES or (wish in ("no_help", "more_help") and of_the_gloves):
            levers.note_wish_for_gloves(turn, wish != "no_help")
        match wish:
            case "refuse_mode" if mode := heard.refused_mode:
                turn.here.refused_modes.add(mode)
                turn.say(f"I will not choose {mode.replace('_', ' ')} mode today.")
                if state.mode == mode:
                    levers.lower_help(turn)
            case "more_help" if turn.limits.no_gloves and "glove" in heard.text:
                turn.say(f"Your teacher has ruled out the {turn.guides}.")
            case "wait_for_me":
                levers.wait_for_them(turn)
            case "more_help" if state.mode == "force" and state.can_wear_gloves:
                turn.say(f"The {turn.guides} are guiding every note already.")
                if "glove" not in heard.text:
                    levers.slow_down(turn)
            case "slower" | "faster":
                step = levers.TEMPO_STEP if wish == "faster" else -levers.TEMPO_STEP
                levers.set_tempo(turn, state.tempo_multiplier + step)
                review = lesson.last_review
                if wish == "faster" and review and not review.silent and round(review.rating) <= 3:
                    turn.say("Mind that speed makes slips into habits, so come back down if they stay.")
            case "normal_tempo":
                levers.set_tempo(turn, 1.0)
            case "too_hard":
                turn.say("Then let us make it easier.", "We can make it easier.")
                lesson.make_easier(turn)
            case "too_easy":
                lesson.make_harder(turn)
            case "more_help" if not levers.raise_help(turn):
                turn.say("There is no more help that I can give.")
                levers.slow_down(turn)
            case "less_help" if not levers.lower_help(turn):
                turn.say("There is no help left to take away.")
            case "keep_time" if state.haptics.timing == "free":
                levers.set_mode(turn, "off" if turn.at_piano else "fixed_adaptive")
            case "keep_time":
                self._adjust_stage(turn, "metronome_on", heard)
            case "smaller" if not levers.shorten(turn):
                turn.say(f"We are already down to {state.where}.")
            case "whole_song":
                levers.select(turn, state.song.whole.first_bar, -1)
                lesson.choose_passage(state.song.whole)
            case "next":
                lesson.move_on(turn)
            case "back":
                self._go_back(turn)
            case "weak_bars":
                self._drill(turn)
            case "other_song" if heard.wanted:
                self._suggest_a_kind(turn, heard.wanted)
            case "other_song" | "unknown_song" | "easy_song" | "hard_song":
                self._suggest(turn, wish, heard)
            case "previous_song" if title := self._thread.song_before(state.song.title):
                lesson.open_song(turn, title)
            case "previous_song":
                turn.say(f"{state.song.title} is the only song that we have had today.")
            case "undo":
                self._thread.undo(turn)
                lesson.mode_chosen |= turn.state.mode != state.mode
                lesson.choose_passage(turn.state.segment)
            case "write_tune" if notes := dictated_in(heard.words):
                lesson.set_exercise(turn, "tune", notes)
            case "write_tune":
                turn.question = "Which notes shall I write? Say, for example: write down C D E C."
            case "set_style":
                _set_style(turn, heard.text)
            case "check_recording":
                self._check_recording(turn, heard.title)
            case "less_talk" | "more_talk":
                lesson.pupil.wants_less_talk = wish == "less_talk"
                turn.say(
                    "All right, I will keep it short."
                    if wish == "less_talk"
                    else "I will tell you what I hear."
                )
            case "count_in":
                turn.say(
                    "I cannot make the count-in longer. A slower tempo gives you more time, or the music "
                    "can wait."
                )
            case "same_instrument":
                turn.say(f"We are on the {label_of(state.instrument)} already.")
            case "sticker":
                turn.say("Here is a gold star for you! ★ You have earned it by trying.")
            case _ if wish in _MODES:
                levers.set_mode(turn, _MODES[wish])
            case _ if wish in _NEEDS_MORE:
                turn.question = _NEEDS_MORE[wish]
            case _:
                self._adjust_stage(turn, wish, heard)

    def _adjust_stage(self, turn: Turn, wish: str, heard: Understanding) -> None:
        match wish:
            case "hide_score":
                self._lesson.hide_score(turn)
            case "show_score":
                turn.do(HideScore(state=False))
                turn.say("The score is showing.")
            case "overlay_on" | "overlay_off":
                turn.do(ToggleVisual(state=wish == "overlay_on"))
                turn.say(f"Your notes will {'not ' if wish == 'overlay_off' else ''}be drawn over the score.")
            case "metronome_on" | "metronome_off":
                turn.do(SetVolume(channel="metronome", muted=wish == "metronome_off"))
                turn.say(f"The metronome is {wish.removeprefix('metronome_')}.")
            case _ if wish in VOLUME_WISHES:
                self._set_volume(turn, wish, heard.text)
            case "speak_slower" | "speak_faster":
                step = _VOICE_STEP if wish == "speak_faster" else -_VOICE_STEP
                speed = round(min(_FASTEST_VOICE, max(_SLOWEST_VOICE, turn.state.voice_speed + step)), 2)
                if speed == turn.state.voice_speed:
                    turn.say(f"This is as {'fast' if step > 0 else 'slowly'} as I can speak.")
                elif turn.do(SetVoiceSpeed(speed=speed)):
                    turn.say(f"I will speak {'faster' if step > 0 else 'more slowly'}.")

    def _set_volume(self, turn: Turn, wish: str, text: str) -> None:
        """A number up to ten is a step on a dial, and a greater one is per cent."""
        number = re.search(r"\b(?:to|at|volume|level) (\d{1,3})\b", text)
        if wish == "set_volume" and not number:
            turn.question = "Shall I make it louder, or quieter?"
            return
        step = _VOLUME_STEP if wish == "louder" else -_VOLUME_STEP
        goes_on = self._thread.just_changed and self._thread.direction() in VOLUME_WISHES
        unnamed = self._channels if goes_on and not re.search(r"\b(?:all|everything)\b", text) else CHANNELS
        if not (channels := channels_meant(text, turn.state, unnamed)):
            turn.say("I cannot change the volume of one hand alone.")
            return
        self._channels = channels
        if channels == ("reference",) and re.search(r"\bmute\b", text):
            turn.do(SetVolume(channel="reference", muted=True))
            turn.say("My playing is muted. Ask me to turn it up when you want it back.")
            return
        for channel in channels:
            volume = turn.state.levels[channel].volume + step
            if number:
                volume = int(number[1]) / (10 if int(number[1]) <= 10 and "%" not in text else 100)
            muted = False if len(channels) == 1 and wish != "quieter" else None
            turn.do(SetVolume(channel=channel, volume=round(min(1.0, max(0.1, volume)), 2), muted=muted))
        turn.say(f"The volume is at {turn.state.levels[channels[0]].volume:.0%}.")

    def _go_back(self, turn: Turn) -> None:
        bars, first = turn.state.segment, turn.state.song.whole.first_bar
        if bars.first_bar == first:
            turn.say("We are at the beginning already.")
        elif self._lesson.drill(turn, Segment(max(first, bars.first_bar - len(bars)), bars.first_bar - 1)):
            self._lesson.choose_passage(turn.state.segment)
        else:
            turn.say("There are only rests before this.")

    def _drill(self, turn: Turn) -> None:
        review = self._lesson.last_review
        if review is None or review.silent:
            turn.say("Play it once first, and I will tell you.")
        elif not (review.mistakes and self._lesson.drill(turn, feedback.weakest_bars(review))):
            turn.say("No bar of your last take needs work.")

    def _check_recording(self, turn: Turn, title: str | None) -> None:
        try:
            song = for_piano(self._library.find(title or turn.state.song.title))
            if not self._recordings:
                raise BadInput("I cannot reach your recordings here.")
            turn.say(
                f"Your latest recording, against {song.title}: "
                + self._recordings.checked("", song, turn.state)
            )
        except BadInput as problem:
            turn.say(str(problem))
        turn.question = "What would you like to do next?"

    def _suggest(self, turn: Turn, wish: str, heard: Understanding) -> None:
        entries = self._lesson.songs_after(turn)
        if wish == "unknown_song":
            turn.say("I do not have that song.")
            if turn.here.child:
                turn.say("A grown-up can add it.")
            elif turn.here.in_a_browser:
                turn.say("You can upload its score in the Library.")
            else:
                turn.say("You can add your own with the command: fipple songs import.")
        elif wish == "easy_song":
            entries = sorted(self._lesson.songs_for(turn), key=lambda entry: entry.grade)
        elif wish == "hard_song":
            title = turn.state.song.title
            grade = next((entry.grade for entry in self._library.entries if entry.title == title), 0)
            entries = [entry for entry in entries if entry.grade > grade] or entries
            if "hardest" in heard.text:
                entries = sorted(entries, key=lambda entry: -entry.grade)
        self._lesson.suggest_song(turn, entries)

    def _suggest_a_kind(self, turn: Turn, wanted: Wanted) -> None:
        library = self._library.entries
        if entries := wanted.among(
            library if wanted.instrument else to_offer(library, turn.state.instrument)
        ):
            if wanted.instrument == "piano" and not turn.at_piano:
                turn.say("To play one with both hands, ask me to switch to the piano.")
            others = [entry for entry in entries if entry.title != turn.state.song.title]
            self._lesson.suggest_song(turn, others or entries, of_a_kind=True)
        else:
            turn.say("I have nothing of just that kind.")
            self._lesson.suggest_song(turn, self._lesson.songs_after(turn))


def _restore_selection(turn: Turn, before: MachineState) -> None:
    """The song is loaded anew even where only the way of hearing the instrument has changed."""
    if before.segment != turn.state.segment:
        levers.select(turn, before.segment.first_bar, before.segment.last_bar)
    if before.hands != turn.state.hands:
        levers.set_hands(turn, before.hands)


def _set_style(turn: Turn, text: str) -> None:
    """The one that is named, or else the next."""
    if not (now := turn.state.style):
        turn.say(f"{turn.state.song.title} has no chords for me to play in another way.")
        return
    styles = [*_STYLES]
    named = (style for style, (pattern, _) in _STYLES.items() if re.search(pattern, text))
    style = next(named, styles[(styles.index(now) + 1) % len(styles)])
    if turn.do(SetAccompaniment(style=style)):
        turn.say(f"I will accompany you with {_STYLES[style][1]}.")
