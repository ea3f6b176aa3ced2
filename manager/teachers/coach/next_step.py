"""What the coach does next, given how the last take went."""

from functools import partial

from manager.teachers.coach import feedback, knowledge, levers, remedies
from manager.teachers.coach.lesson import Lesson, how_to_play
from manager.teachers.coach.turn import Turn
from music_machine.commands import HideScore, InterruptSession
from music_machine.judging.review import Review
from songs.pitch import pitch_name
from songs.score import WHOLE_BARS

_HOPELESS = 0.3
_STRUGGLING = 0.6
_SECURE = 0.95
_ONE_SLIP_IS_FINE_ABOVE = 0.85
_TRIES_BEFORE_A_CHANGE = 4
_FAR_BEHIND = 0.9


class NextStep:
    """Goes on after a good take, and finds another way in after a poor one."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._silent_takes = 0

    def watch(self, turn: Turn, so_far: Review, bars_left: int) -> bool:
        """Stop a take that is going badly. Returns whether it was stopped."""
        hopeless = so_far.accuracy < _HOPELESS and so_far.timed and bars_left >= 2
        return hopeless and turn.do(InterruptSession())

    def respond_to_take(self, turn: Turn, review: Review) -> None:
        lesson = self._lesson
        lesson.set_up(turn, quietly=True)
        before, lesson.last_review = lesson.last_review, review
        turn.reason = f"Your last take had {feedback.counts_of(review, turn)}."
        self._silent_takes = self._silent_takes + 1 if review.silent else 0
        if review.silent:
            self._respond_to_silence(turn, review)
            return
        lesson.knows_keys, lesson.mode_chosen = True, False
        lesson.comment_on(turn, review)
        if before and as_hard(review, before) and review.accuracy > before.accuracy + 0.1:
            turn.say("That is better than last time.", "That was a step forward.")
        one_slip = len(review.mistakes) <= 1 and review.accuracy >= _ONE_SLIP_IS_FINE_ABOVE
        secure = review.completed and (review.accuracy >= _SECURE or one_slip)
        state, remedy = turn.state, remedies.remedy_for(review)
        if not secure and _knows_it_at_a_slower_pace(review, turn) and self._match_their_pace(turn, review):
            lesson.ask_ready(turn)
        elif (
            remedy
            and not state.song.exercise_by
            and (state.song.piece, remedy) not in lesson.remedies_offered
        ):
            lesson.remedies_offered.add((state.song.piece, remedy))
            lesson.ask(turn, remedies.OFFERS[remedy], partial(lesson.set_exercise, kind=remedy))
        elif (
            not secure
            and remedies.is_worth_hearing(review)
            and (state.song.piece, "") not in lesson.remedies_offered
        ):
            lesson.remedies_offered.add((state.song.piece, ""))
            lesson.ask(
                turn, "Shall I play it as you did, and then as it is written?", remedies.play_their_take
            )
        elif secure and not review.heard_enough:
            advice = "Tongue every note" if state.wind else "Play every note firmly"
            turn.say(f"{advice}, close to the microphone, and let me hear it once more.")
            lesson.ask_ready(turn)
        elif secure and state.trim != WHOLE_BARS:
            lesson.offer_take(
                turn, f"Shall we take all of {state.where}?", partial(lesson.drill, bars=state.segment)
            )
        elif secure and state.song.exercise_by and not remedy and state.segment == state.song.whole:
            lesson.ask(turn, "Shall we put that back into the song?", lesson.return_to_song)
        elif secure and not review.coverage.includes(review.segment, state.hands):
            turn.say(f"Some of it was left out, so let us have all of {review.where}.")
            lesson.ask_ready(turn)
        elif secure:
            lesson.setbacks = 0
            self._advance(turn)
        else:
            lesson.setbacks += 1
            self._support(turn, review)

    def _match_their_pace(self, turn: Turn, review: Review) -> bool:
        tempo = turn.limits.tempo_for(round(review.coverage.tempo * 20) / 20)
        if tempo >= turn.state.tempo_multiplier:
            return False
        turn.say("You know the notes, so I will bring the click to your own pace.")
        levers.set_tempo(turn, tempo)
        return True

    def _respond_to_silence(self, turn: Turn, review: Review) -> None:
        lesson = self._lesson
        turn.say("I did not hear any notes.", "I still hear nothing.")
        lesson.knows_keys = True
        if self._silent_takes % 2:
            turn.say(how_to_play(turn))
        elif turn.state.acoustic:
            knowledge.explain(turn, "microphone", None)
        else:
            knowledge.explain(turn, "computer_keys" if turn.here.on_computer_keys else "midi_keyboard", None)
        if review.timed and levers.may_wait(turn):
            lesson.offer_take(turn, "Shall I make the music wait for you?", levers.wait_for_them)
        else:
            lesson.ask_ready(turn)

    def _advance(self, turn: Turn) -> None:
        lesson = self._lesson
        state, passage = turn.state, lesson.passage or turn.state.segment
        if len(state.segment) < len(passage):
            lesson.offer_take(
                turn, f"Shall we put it back into {turn.named(passage)}?", partial(lesson.drill, bars=passage)
            )
        elif (
            state.tempo_multiplier < round(full := turn.limits.tempo_for(1), 3)
            and state.haptics.timing == "fixed"
        ):
            faster = min(full, state.tempo_multiplier + levers.TEMPO_STEP)
            lesson.offer_take(turn, "Shall we go a little faster?", partial(levers.set_tempo, wanted=faster))
        elif lesson.mode_asked_for and (state.guides or state.haptics.timing == "free"):
            lesson.offer_take(turn, "Shall we try it with less help?", self._fade_help)
        elif levers.lower_help(turn):
            lesson.ask_ready(turn)
        elif state.hands != "both":
            lesson.offer_take(
                turn, "Shall we put the hands together?", partial(levers.set_hands, hands="both")
            )
        elif turn.limits.bars:
            turn.say("You can play all that your teacher has set.")
            lesson.ask(turn, "Shall we play it once more?", lesson.start)
        elif levers.passage_from(state.song, passage.last_bar + 1):
            turn.say(f"You can play {turn.named(passage, goes_on=True)} with no help at all.")
            lesson.ask(turn, "Shall we go on to the next bars?", lesson.move_on)
        elif passage != state.song.whole:
            lesson.offer_take(turn, "Shall we join it all up?", self._take_whole_song)
        elif not state.score_hidden:
            turn.say(f"You have played {state.song.title} with no help at all. That is a real milestone!")
            lesson.offer_take(turn, "Would you like to try it from memory?", lesson.hide_score)
        else:
            turn.say(f"You know {state.song.title} by heart!")
            lesson.suggest_song(turn, lesson.songs_after(turn)[:1])

    def _support(self, turn: Turn, review: Review) -> None:
        lesson = self._lesson
        weakest = feedback.weakest_bars(review) if review.mistakes else turn.state.segment
        lesson.failures[review.segment] += 1
        failures = lesson.failures[review.segment]
        if lesson.setbacks % 4 == 0:
            turn.say("This is hard work, so take a break whenever you like.")
        if review.accuracy < _STRUGGLING and turn.state.score_hidden:
            turn.do(HideScore(state=False))
            turn.say("Let us look at the score again.")
        elif (
            lesson.setbacks == 2
            and review.timed
            and review.mistakes
            and feedback.trouble_is_finding_notes(review)
            and levers.may_wait(turn)
        ):
            turn.say("Let us try another way.")
            levers.wait_for_them(turn)
        elif failures >= _TRIES_BEFORE_A_CHANGE * (lesson.other_ways[review.segment] + 1):
            lesson.other_ways[review.segment] += 1
            self._try_something_else(turn, review, lesson.other_ways[review.segment])
            return
        elif review.accuracy < _STRUGGLING or not review.completed:
            turn.say("Let us make it easier.", "I will make it a little easier.")
            lesson.make_easier(turn)
        elif len(turn.state.segment) > len(weakest) and failures == 1:
            lesson.offer_take(
                turn, f"Shall we work on just {turn.named(weakest)}?", partial(lesson.drill, bars=weakest)
            )
            return
        elif not (review.timed and levers.slow_down(turn)):
            levers.raise_help(turn)
        lesson.ask_ready(turn)

    def _try_something_else(self, turn: Turn, review: Review, round_number: int) -> None:
        lesson = self._lesson
        turn.say("More of the same will not mend this.", "Let us come at it from another side.")
        wrong = next((note for note in review.written_notes if note.pitch == "unrelated"), None)
        if round_number == 1 and wrong and wrong.played and wrong.written and not turn.state.song.exercise_by:
            notes = f"{pitch_name(wrong.played)} {pitch_name(wrong.written)}"
            lesson.ask(
                turn,
                remedies.OFFERS["finger_change"],
                partial(lesson.set_exercise, kind="finger_change", notes=notes),
            )
        elif round_number % 2:
            lesson.ask(
                turn, "Shall I play it as you did, and then as it is written?", remedies.play_their_take
            )
        else:
            turn.say("Hard places often come by themselves after a night's sleep.")
            lesson.ask(turn, "Shall we leave these bars for today, and go on?", self._leave_for_today)

    def _leave_for_today(self, turn: Turn) -> None:
        if turn.state.song.exercise_by:
            self._lesson.return_to_song(turn)
        else:
            self._lesson.move_on(turn)

    def _fade_help(self, turn: Turn) -> None:
        self._lesson.mode_asked_for = False
        levers.lower_help(turn)

    def _take_whole_song(self, turn: Turn) -> None:
        lesson = self._lesson
        lesson.passage = turn.state.song.whole
        lesson.drill(turn, lesson.passage)


def as_hard(review: Review, before: Review) -> bool:
    """Only then does a better take show progress."""
    now, then = review.coverage, before.coverage
    covers_as_much = {*then.right} <= {*now.right} and {*then.left} <= {*now.left}
    in_the_same_way = review.timed == before.timed and (not review.timed or now.tempo >= 0.95 * then.tempo)
    both_heard = review.heard_enough and before.heard_enough
    return review.segment == before.segment and covers_as_much and in_the_same_way and both_heard


def _knows_it_at_a_slower_pace(review: Review, turn: Turn) -> bool:
    """Then the click is at fault, and the fingers need no more help."""
    has_the_notes = review.notes_right >= _ONE_SLIP_IS_FINE_ABOVE * len(review.heard_notes)
    return (
        review.timed and has_the_notes and review.coverage.tempo <= _FAR_BEHIND * turn.state.tempo_multiplier
    )
