"""The coach's answer to each thing that a learner can ask for."""

from functools import partial

from manager.context import take_report
from manager.functions.calls import SetInstrument
from manager.functions.recordings import Recordings
from manager.teachers.coach import feedback, levers
from manager.teachers.coach.lesson import Lesson, how_to_play
from manager.teachers.coach.memory import CoachMemory
from manager.teachers.coach.turn import Turn
from manager.teachers.coach.understanding import Understanding
from music_machine.commands import HideScore, SetVolume, ToggleVisual
from music_machine.state import CHANNELS, label_of
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.hands import for_piano
from songs.library import Library
from songs.pitch import class_name, pitch_name
from songs.winds import SIX_HOLE_FLUTE

WHO_I_AM = "I am Fipple's built-in coach. I follow rules, and use no language model."
_THINGS_TO_SAY = "You can say: start, again, slower, bars 3 to 6, let me hear it, too hard, or another song."
_GUESSES = {
    "slower": "go slower",
    "faster": "go faster",
    "start": "start playing",
    "again": "play it again",
    "listen": "hear it",
    "too_hard": "make it easier",
    "too_easy": "make it harder",
    "other_song": "try another song",
    "whole_song": "take the whole song",
    "next": "move on",
    "more_help": "have more help",
    "less_help": "have less help",
    "no_help": "play without the {guides}",
    "hide_score": "hide the score",
    "show_score": "see the score",
    "how_was_it": "hear how that take went",
}
_SMALL_TALK = {
    "stop": "All right, we have stopped. Say start when you want to go on.",
    "break": "Take your time, and shake your hands loose. Say start when you are back.",
    "bye": "Thank you for playing. Goodbye!",
    "who_are_you": WHO_I_AM,
    "not_value": "All right, not that. What would you like instead?",
    "no": f"All right. What would you like instead? {_THINGS_TO_SAY}",
}
_MUSIC = ("listen", "start", "again")
_ANSWERS = ("yes", "no", "greeting", "thanks")
_VOLUME_STEP = 0.15
_MOST_NOTES_NAMED = 8
_PARTNERS = {
    "off": "You will play alone.",
    "duet": "I will play the other part. Set any pace, and I will follow you.",
    "robot": "The robot's piano will play the other part, at your pace.",
    "orchestra": "The orchestra will follow you, at any pace.",
}
_MOST_CHANGES_NAMED = 4


class Requests:
    """Answers each wish that the coach understands."""

    def __init__(self, lesson: Lesson, library: Library, recordings: Recordings | None) -> None:
        self.memory = CoachMemory(lesson, library)
        self._recordings = recordings
        self._lesson = lesson
        self._library = library

    def answer(self, turn: Turn, heard: Understanding, open_question: str) -> None:
        lesson = self._lesson
        offer, prepares_take = lesson.offer, lesson.offer_prepares_take
        if heard.exercise:
            lesson.offer = None
            if self._apply_values(turn, heard):
                self.memory.answer(turn, heard.exercise)
            if not (turn.question or turn.music):
                turn.question = "What would you like to do next?"
            return
        wishes = [wish for wish in heard.wishes if wish not in _ANSWERS]
        if not wishes and not heard.has_value:
            self._answer_without_wish(turn, heard, open_question)
            return
        lesson.offer = None
        if wishes == ["recording"]:
            self._check_recording(turn, heard.title)
            return
        if (
            wishes == ["start"]
            and not heard.has_value
            and offer
            and prepares_take
            and "no" not in heard.wishes
        ):
            offer(turn)
            return
        asks_only = "not_value" in wishes or "fingering" in wishes
        if not asks_only and not self._apply_values(turn, heard):
            return
        if heard.pitch is not None or "fingering" in wishes:
            self._tell_fingering(turn, heard)
        # "Too fast, 60 percent" names the tempo once, not twice.
        settled = ("slower", "faster") if heard.tempo_multiplier else ("other_song",) if heard.title else ()
        for wish in wishes:
            if wish not in (*_MUSIC, *settled):
                self._grant(turn, wish)
        if any(wish in _SMALL_TALK for wish in wishes) and not any(wish in _MUSIC for wish in wishes):
            return
        if "listen" in wishes or (heard.title and not asks_only and not any(w in _MUSIC for w in wishes)):
            lesson.introduce(turn)
        elif "start" in wishes or "again" in wishes:
            lesson.start(turn)
        elif not turn.question and not turn.music:
            lesson.ask_ready(turn)

    def _answer_without_wish(self, turn: Turn, heard: Understanding, open_question: str) -> None:
        lesson = self._lesson
        if "no" in heard.wishes:
            lesson.offer = None
            turn.say(_SMALL_TALK["no"])
        elif "yes" in heard.wishes:
            offer, lesson.offer = lesson.offer or lesson.start, None
            offer(turn)
        elif heard.wishes:
            turn.say("Hello!" if "greeting" in heard.wishes else "I am glad.")
            if lesson.offer:
                turn.question = open_question
            else:
                lesson.ask_ready(turn)
        elif heard.guess in _GUESSES:
            meant = partial(self.answer, heard=Understanding([heard.guess]), open_question="")
            turn.say("I am not sure that I understood.")
            lesson.ask(turn, f"Do you want to {_GUESSES[heard.guess].format(guides=turn.guides)}?", meant)
        else:
            turn.say(f"I did not understand that. {_THINGS_TO_SAY}")
            turn.question = open_question if lesson.offer else "What would you like?"

    def _apply_values(self, turn: Turn, heard: Understanding) -> bool:
        lesson = self._lesson
        if heard.instrument:
            change = SetInstrument(instrument=heard.instrument, keys=heard.keys, acoustic=heard.acoustic)
            turn.load(self._library.find(turn.state.song.title), change)
            turn.say(f"The {label_of(heard.instrument)} it is.")
            if turn.state.acoustic:
                turn.say("To hear it, I need the microphone.")
            lesson.change_instrument()
        if heard.title and not lesson.open_song(turn, heard.title):
            return False
        if heard.hands and not levers.set_hands(turn, heard.hands):
            return False
        if heard.mode:
            lesson.mode_chosen = True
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
        if heard.bars:
            if not levers.select(turn, *heard.bars):
                return False
            lesson.choose_passage(turn.state.segment)
        return True

    def _grant(self, turn: Turn, wish: str) -> None:
        lesson, state = self._lesson, turn.state
        lesson.mode_chosen |= wish in (
            "more_help",
            "less_help",
            "no_help",
            "wait_for_me",
            "left_hand",
            "right_hand",
            "experienced",
        )
        match wish:
            case "slower" | "faster":
                step = levers.TEMPO_STEP if wish == "faster" else -levers.TEMPO_STEP
                levers.set_tempo(turn, state.tempo_multiplier + step)
                review = lesson.last_review
                if wish == "faster" and review and not review.silent and round(review.rating) <= 3:
                    turn.say("Mind that speed makes slips into habits, so come back down if they stay.")
            case "normal_tempo":
                levers.set_tempo(turn, 1.0)
            case "too_hard":
                turn.say("Then let us make it easier.")
                lesson.make_easier(turn)
            case "too_easy":
                lesson.make_harder(turn)
            case "beginner":
                turn.say("Then you are in the right place. We will go gently.")
                levers.slow_down(turn)
                lesson.ask(turn, f"Shall I play {state.song.title} for you first?", lesson.introduce)
            case "experienced":
                levers.set_mode(turn, "fixed_adaptive")
            case "more_help" if not levers.raise_help(turn):
                turn.say(
                    "The music already waits for you."
                    if turn.at_piano
                    else f"The {turn.guides} already show every note."
                )
                levers.slow_down(turn)
            case "less_help" if not levers.lower_help(turn):
                turn.say("There is no help left to take away.")
            case "no_help":
                levers.set_mode(turn, "off")
            case "ouch":
                turn.say(
                    "The gloves are meant to be gentle. Tell me, or press Escape, and they let go at once."
                )
            case "left_hand" | "right_hand" if turn.at_piano:
                levers.set_hands(turn, "left" if wish == "left_hand" else "right")
            case "left_hand" | "right_hand":
                levers.guide_one_hand(turn, wish)
            case "stray_keys":
                turn.say("Those look like flute keys. They play once practice has started, or after Tab.")
            case "what_changed":
                self._tell_changes(turn)
            case "wait_for_me":
                levers.set_mode(turn, "free_adaptive")
            case "smaller" if not levers.shorten(turn):
                turn.say(f"We are already down to {state.segment}.")
            case "whole_song":
                levers.select(turn, state.song.whole.first_bar, -1)
                lesson.choose_passage(state.song.whole)
            case "next":
                lesson.move_on(turn)
            case "weak_bars" | "how_was_it":
                self._look_back(turn, drill=wish == "weak_bars")
            case "other_song" | "unknown_song" | "easy_song" | "hard_song":
                self._suggest(turn, wish)
            case "how_to_play" if turn.state.acoustic and not turn.at_piano:
                turn.say("Cover the dark holes in the chart under the score, and blow gently.")
            case "how_to_play" if turn.at_piano:
                turn.say(f"{how_to_play(turn)} {_THINGS_TO_SAY} Or ask for one hand.")
            case "how_to_play":
                turn.say(how_to_play(turn))
                turn.say(
                    "Or finger it like a flute: S D F J K L cover the holes, Space blows, Shift blows hard."
                )
                turn.say(
                    f"The {turn.guides} on screen point down to cover a hole and up to open it. "
                    f"{_THINGS_TO_SAY}"
                )
            case _ if wish in _SMALL_TALK:
                turn.say(_SMALL_TALK[wish])
            case _:
                self._adjust_stage(turn, wish)

    def _adjust_stage(self, turn: Turn, wish: str) -> None:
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
            case "louder" | "quieter":
                step = _VOLUME_STEP if wish == "louder" else -_VOLUME_STEP
                for channel in CHANNELS:
                    volume = round(min(1.0, max(0.1, turn.state.levels[channel].volume + step)), 2)
                    turn.do(SetVolume(channel=channel, volume=volume))
                turn.say(f"The volume is at {turn.state.levels['flute'].volume:.0%}.")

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

    def _tell_changes(self, turn: Turn) -> None:
        try:
            account = arrange_for_flute(
                self._library.find(turn.state.song.title), turn.state.wind or SIX_HOLE_FLUTE
            ).account()
        except BadInput as problem:
            account = [str(problem)]
        turn.say(" ".join(account[:_MOST_CHANGES_NAMED]))
        if account[_MOST_CHANGES_NAMED:]:
            turn.say("For the rest, run: fipple songs show --flute, with the title.")

    def _look_back(self, turn: Turn, drill: bool) -> None:
        review = self._lesson.last_review
        if review is None:
            turn.say("Play it once first, and I will tell you.")
        elif drill and review.mistakes:
            self._lesson.drill(turn, feedback.weakest_bars(review))
        else:
            turn.say(take_report.describe(review))

    def _suggest(self, turn: Turn, wish: str) -> None:
        entries = self._lesson.songs_after(turn)
        if wish == "unknown_song":
            turn.say("I do not have that song. You can add your own with the command: fipple songs import.")
        elif wish == "easy_song":
            entries = sorted(self._library.entries, key=lambda entry: entry.grade)
        elif wish == "hard_song":
            title = turn.state.song.title
            grade = next((entry.grade for entry in self._library.entries if entry.title == title), 0)
            entries = [entry for entry in entries if entry.grade > grade] or entries
        self._lesson.suggest_song(turn, entries)

    def _tell_fingering(self, turn: Turn, heard: Understanding) -> None:
        song, pitch = turn.state.song, heard.pitch
        if pitch is None:
            within = (
                heard.bars and all(bar in song.whole for bar in heard.bars) and heard.bars[0] <= heard.bars[1]
            )
            segment = song.segment(*heard.bars) if heard.bars and within else turn.state.segment
            notes = song.notes_in(segment)[:_MOST_NOTES_NAMED]
            if not notes:
                turn.say(f"No note begins in {segment}.")
                return
            turn.say(
                f"The first notes of {segment} are {' '.join(class_name(note.pitch) for note in notes)}."
            )
            pitch = notes[0].pitch
        if not (wind := turn.state.wind):
            turn.say("The keyboard under the score lights up each key as it comes.")
            return
        # "How do I play C" means the lowest C that this instrument has.
        if wind is not SIX_HOLE_FLUTE and wind.lowest - 12 <= pitch < wind.lowest:
            pitch += 12
        if pitch in wind.holes:
            turn.say(feedback.how_to_finger(pitch, turn.state))
        else:
            turn.say(f"This {wind.label} has no {pitch_name(pitch)}.")
