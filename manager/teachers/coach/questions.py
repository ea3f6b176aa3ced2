"""The coach's answers to questions about this song, these settings and today's takes. They change nothing."""

import re
from fractions import Fraction
from itertools import pairwise

from manager.language import encoder
from manager.teachers.coach import feedback, knowledge
from manager.teachers.coach.hearing.meant import Understanding
from manager.teachers.coach.hearing.values import place_in_bar
from manager.teachers.coach.lesson import Lesson, how_to_play
from manager.teachers.coach.next_step import as_hard
from manager.teachers.coach.thread import Thread
from manager.teachers.coach.turn import Turn
from music_machine.commands import PointAt
from music_machine.state import label_of
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.flute import fingering_of
from songs.library import Library
from songs.pitch import pitch_name
from songs.score import Note, Segment
from songs.winds import SIX_HOLE_FLUTE

WHO_I_AM = "I am Fipple's built-in coach, a computer program. I follow rules, and use no language model."
THINGS_TO_SAY = "You can say: start, again, slower, bars 3 to 6, let me hear it, too hard, or another song."
_MOST_NOTES_NAMED, _MOST_CHANGES_NAMED, _MOST_BREATHS_NAMED = 8, 4, 6
_FINGERS = ("left index", "left middle", "left ring", "right index", "right middle", "right ring")
_PACES = ((66, "slow"), (108, "a walking pace"), (140, "lively"))
_SECURE = 0.95


class Questions:
    def __init__(self, lesson: Lesson, library: Library, thread: Thread) -> None:
        self._lesson = lesson
        self._library = library
        self._thread = thread

    def answer(self, turn: Turn, wish: str, heard: Understanding) -> bool:
        """False if it is none of these."""
        state = turn.state
        match wish:
            case "why_did_you":
                self._thread.explain(turn)
            case "how_was_it" | "why_wrong" | "dispute" | "better" if not self._lesson.last_review:
                turn.say("Play it once first, and I will tell you.")
            case "how_was_it" | "why_wrong" | "dispute":
                self._tell_of_the_take(turn, wish, heard)
            case "better":
                self._compare_takes(turn)
            case "what_notes" | "note_length" | "where_breathe" if self._is_another_song(heard.title, turn):
                turn.say("I can tell you that once it is open.")
                self._lesson.offer_song(turn, heard.title or "")
            case "fingering":
                self._tell_fingering(turn, heard)
            case "following_note" if self._thread.note and not heard.bars:
                self._tell_following_note(turn)
            case "what_notes" | "show_note" | "following_note":
                self._tell_notes(turn, heard, only_show=wish == "show_note")
            case "note_length":
                self._tell_length(turn, heard)
            case "where_breathe":
                self._tell_breaths(turn)
            case "what_song":
                self._tell_of_the_song(turn, heard.title)
            case "what_settings":
                self._tell_settings(turn)
            case "should_change":
                self._advise(turn)
            case "is_it_fast":
                bpm = (
                    state.beats_per_minute
                    * (heard.tempo_multiplier or state.tempo_multiplier)
                    / state.tempo_multiplier
                )
                pace = next((words for below, words in _PACES if bpm < below), "fast")
                turn.say(f"{bpm:.0f} beats a minute is {pace}.")
                self._tell_tempo(turn)
            case "which_songs":
                self._lesson.suggest_song(turn, self._lesson.songs_after(turn))
            case "what_changed":
                self._tell_changes(turn)
            case "help":
                self._tell_how_to_play(turn)
            case "who_are_you":
                turn.say("I am a robot who teaches music." if turn.here.child else WHO_I_AM)
            case "unknown_question" if not encoder.shared.get():
                turn.say(
                    "I have not downloaded what I need to answer questions. Plain commands work meanwhile."
                )
            case "unknown_question":
                turn.say(
                    "I do not know that. I can tell you about reading music, playing and practising.",
                    "That is beyond what I know. A music teacher could tell you.",
                )
            case _:
                return False
        return True

    def _is_another_song(self, title: str | None, turn: Turn) -> bool:
        found = self._library.search(title) if title else []
        return bool(found) and all(entry.title != turn.state.song.title for entry in found)

    def _tell_of_the_song(self, turn: Turn, title: str | None) -> None:
        song, entries = turn.state.song, self._library.entries
        this = next((each for each in entries if each.title == song.title), None)
        other = next((each for each in self._library.search(title or "")[:1] if each is not this), None)
        if other:
            turn.say(f"{other.title} is grade {other.grade} of 5.")
        else:
            turn.say(f"This is {song.title}. It has {knowledge.bars_on_the_page(song)} bars.")
        if (meant := other or this) and meant.credit:
            turn.say(f"Its source: {meant.credit}.")
        if this:
            turn.say(f"{this.title if other else 'It'} is grade {this.grade} of 5.")

    def _bars_meant(self, turn: Turn, heard: Understanding) -> Segment | None:
        try:
            return turn.state.song.segment(*heard.bars) if heard.bars else turn.state.segment
        except BadInput as problem:
            turn.say(str(problem))
            return None

    def _notes_meant(self, turn: Turn, heard: Understanding) -> list[Note]:
        if not (bars := self._bars_meant(turn, heard)):
            return []
        song, place = turn.state.song, place_in_bar(heard.text)
        notes = song.notes_in(bars)
        onsets = sorted({note.start_quarters for note in notes})
        if not notes:
            turn.say(f"No note begins in {turn.named(bars)}.")
        elif place and place > len(onsets):
            turn.say(f"There are only {len(onsets)} notes in {turn.named(bars)}.")
            return []
        elif place:
            return [note for note in notes if note.start_quarters == onsets[place - 1 if place > 0 else -1]]
        return notes

    def _tell_notes(self, turn: Turn, heard: Understanding, only_show: bool) -> None:
        if not (notes := self._notes_meant(turn, heard)):
            return
        names = " ".join(knowledge.name_of(note, turn.state) for note in notes[:_MOST_NOTES_NAMED])
        bars = self._bars_meant(turn, heard)
        if extreme := re.search(r"\b(highest|lowest)\b", heard.text):
            note = (max if extreme[1] == "highest" else min)(notes, key=lambda each: each.pitch)
            bar = turn.named(knowledge.point_at(turn, note))
            turn.say(f"The {extreme[1]} is {knowledge.name_of(note, turn.state)}, which I have lit in {bar}.")
        elif place_in_bar(heard.text):
            turn.say(f"It is {names}, which I have lit in {turn.named(knowledge.point_at(turn, notes[0]))}.")
        elif bars:
            turn.do(PointAt(bar=bars.first_bar))
            turn.pitch = notes[0].pitch
            if only_show:
                turn.say(f"I have lit {turn.named(bars.first_bar)}.")
            which = "first notes" if notes[_MOST_NOTES_NAMED:] else "notes"
            turn.say(f"The {which} of {turn.named(bars, goes_on=True)} are {names}.")

    def _tell_following_note(self, turn: Turn) -> None:
        last = self._thread.note
        later = (
            n
            for n in turn.state.song.notes
            if last and n.staff == last.staff and n.start_quarters > last.start_quarters
        )
        if note := next(later, None):
            bar = turn.named(knowledge.point_at(turn, note))
            turn.say(f"Next is {knowledge.name_of(note, turn.state)}, which I have lit in {bar}.")
        else:
            turn.say("That was the last note.")

    def _tell_length(self, turn: Turn, heard: Understanding) -> None:
        notes = self._notes_meant(turn, heard)
        pitch = heard.pitch or (None if heard.bars else self._thread.pitch)
        named = [note for note in notes if pitch and (note.pitch - pitch) % 12 == 0]
        if note := max(named or notes, key=lambda each: each.length_quarters, default=None):
            beats = note.length_quarters / turn.state.song.bar_at(note.start_quarters).meter.beat_quarters
            bar = turn.named(knowledge.point_at(turn, note), goes_on=True)
            name = knowledge.name_of(note, turn.state)
            turn.say(f"The {name} that I have lit in {bar} lasts {_in_beats(beats)}. Count it aloud.")

    def _tell_breaths(self, turn: Turn) -> None:
        song, notes = turn.state.song, turn.state.song.notes_in(turn.state.segment)
        if turn.at_piano:
            turn.say("At the piano, breathe freely, and lift your hand a little at the end of each phrase.")
            return
        pauses = [
            a for a, b in pairwise(notes) if a.end_quarters < b.start_quarters or a.length_quarters >= 2
        ]
        if not pauses:
            turn.say("Take a quick breath at the bar line, every two or four bars.")
            return
        bars = song.bar_names.several(
            song.bar_at(note.start_quarters).number for note in pauses[:_MOST_BREATHS_NAMED]
        )
        knowledge.point_at(turn, pauses[0])
        turn.say(f"Breathe after the long notes and in the rests, as in {bars}. I have lit the first.")

    def _tell_fingering(self, turn: Turn, heard: Understanding) -> None:
        state, review = turn.state, self._lesson.last_review
        pitch = heard.pitch
        if pitch is None and not (heard.bars or place_in_bar(heard.text)):
            slips = (note.written for note in (review.written_notes if review else ()) if not note.right)
            pitch = self._thread.pitch or next(slips, None)
        if pitch is None:
            self._tell_notes(turn, heard, only_show=False)
            if (pitch := turn.pitch) is None:
                return
        wind = state.wind
        # "How do I play C" means the lowest C that this instrument has.
        if wind and wind is not SIX_HOLE_FLUTE and wind.lowest - 12 <= pitch < wind.lowest:
            pitch += 12
        if pitch not in (wind.holes if wind else range(state.keyboard[0], state.keyboard[1] + 1)):
            turn.say(
                f"This {label_of(state.instrument)} has no {pitch_name(pitch)}, so there is no "
                "fingering for it."
            )
            return
        turn.pitch = pitch
        turn.do(PointAt(fingering=pitch_name(pitch)))
        if not wind:
            turn.say(
                f"The keyboard under the score shows {pitch_name(pitch)}. Use the finger that lies over it."
            )
            return
        turn.say(feedback.how_to_finger(pitch, turn))
        if wind is SIX_HOLE_FLUTE and re.search(r"(?:which|what) finger", heard.text):
            down = [name for name, covers in zip(_FINGERS, fingering_of(pitch) or (), strict=True) if covers]
            turn.say(f"The fingers that are down: {', '.join(down) or 'none'}.")

    def _tell_of_the_take(self, turn: Turn, wish: str, heard: Understanding) -> None:
        review = self._lesson.last_review
        assert review
        if review.silent:
            turn.say("I did not hear any notes.")
            return
        asked_about = Segment(*sorted(heard.bars)) if heard.bars else review.segment
        slips = [each for each in review.mistakes if each.bar in asked_about]
        where = turn.named(asked_about, goes_on=True)
        if heard.bars and not slips:
            # The same bars of the page may have gone wrong another time through.
            names = review.bar_names
            on_the_page = {names.number(bar.number) for bar in turn.state.song.bars_in(asked_about)}
            slips = [each for each in review.mistakes if names.number(each.bar) in on_the_page]
            where = f"{names.several(each.bar for each in slips)},"
        if heard.bars and slips:
            turn.say(feedback.slips_in(where, slips, turn))
        elif heard.bars and any(note.bar in asked_about for note in review.written_notes):
            turn.say(f"I heard nothing wrong in {turn.named(asked_about)}.")
        elif heard.bars:
            turn.say(f"Your last take was of {review.where}, without {turn.named(asked_about)}.")
        if not (heard.bars and slips):
            turn.say(feedback.comment_on(review, turn))
        if re.search("tim|beat|rhythm|early|late", heard.text) and review.notes_timed and review.mistakes:
            on_time = feedback.how_many(review.notes_on_time, review.notes_timed, turn)
            turn.say(f"{on_time.capitalize()} notes were on time.")
        if slips and slips[0].bar in turn.state.song.whole:
            turn.do(PointAt(bar=slips[0].bar))
            turn.pitch = getattr(slips[0], "written", None)
        if wish == "dispute" and slips:
            turn.say("I may have misheard. Ask to hear what you played, and judge for yourself.")

    def _compare_takes(self, turn: Turn) -> None:
        title = turn.state.song.title
        takes = [review for song, review in self._lesson.pupil.takes if song == title]
        if len(takes) < 2:
            turn.say("That was your first take of this today, so I have nothing to compare it with yet.")
            return
        before, last = takes[-2:]
        if not (last.heard_enough and before.heard_enough):
            turn.say("I heard too little of one of them to compare them.")
            return
        if not as_hard(last, before):
            verdict = "They were different tasks, so it is hard to say."
        elif last.accuracy == before.accuracy:
            verdict = "It was about the same."
        else:
            verdict = "Yes, it was better." if last.accuracy > before.accuracy else "No, not quite as good."
        turn.say(verdict)
        if not turn.here.child:
            counts = feedback.counts_of(last, turn), feedback.counts_of(before, turn)
            turn.say("This time: {}. The time before: {}.".format(*counts))

    def _advise(self, turn: Turn) -> None:
        review = self._lesson.last_review
        if not review or review.silent:
            turn.say(
                "Play it once first, and I will advise you. As a rule, go slowly until it is right, then "
                "speed up."
            )
        elif not review.heard_enough:
            turn.say("I heard too little of that take to say. Play it once more first.")
        elif review.accuracy >= _SECURE:
            turn.say(
                f"You had {feedback.counts_of(review, turn)}, "
                "so you are ready for more: faster, or with less help."
            )
        else:
            turn.say(
                f"You had {feedback.counts_of(review, turn)}, "
                "so keep it slow and easy until the notes are secure."
            )

    def _tell_tempo(self, turn: Turn) -> None:
        state = turn.state
        turn.say(
            f"We are at {state.beats_per_minute:.0f} beats a minute, {state.tempo_multiplier:.0%} of "
            "the written speed."
        )

    def _tell_settings(self, turn: Turn) -> None:
        state = turn.state
        turn.say(
            f"We have {state.selection} of {state.song.title}, and the mode is "
            f"{state.mode.replace('_', ' ')}."
        )
        self._tell_tempo(turn)
        turn.say(f"The metronome is {'off' if state.levels['metronome'].muted else 'on'}.")

    def _tell_changes(self, turn: Turn) -> None:
        try:
            song = self._library.find(turn.state.song.title)
            account = arrange_for_flute(song, turn.state.wind or SIX_HOLE_FLUTE).account()
        except BadInput as problem:
            account = [str(problem)]
        turn.say(" ".join(account[:_MOST_CHANGES_NAMED]))
        if account[_MOST_CHANGES_NAMED:] and not turn.here.in_a_browser:
            turn.say("For the rest, run: fipple songs show --flute, with the title.")

    def _tell_how_to_play(self, turn: Turn) -> None:
        turn.say(how_to_play(turn))
        if (
            turn.state.wind
            and not turn.state.acoustic
            and turn.here.on_computer_keys
            and not turn.here.in_a_browser
        ):
            turn.say("Or finger it like a flute: S D F J K L cover the holes, Space blows, Shift blows hard.")
        if turn.state.can_wear_gloves:
            turn.say(f"The {turn.guides} on screen point down to cover a hole and up to open it.")
        turn.say(f"{THINGS_TO_SAY} Or ask me about the music.")


def _in_beats(beats: Fraction) -> str:
    words = {0.25: "a quarter of a beat", 0.5: "half a beat", 1: "one beat", 1.5: "a beat and a half"}
    words |= {2: "two beats", 3: "three beats", 4: "four beats"}
    return words.get(float(beats), f"{float(beats):.3g} beats")
