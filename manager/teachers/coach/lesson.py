"""How the coach leads: what comes next, given how the last take went."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from manager.context.take_report import counts_in_words
from manager.teachers.coach import feedback, knowledge, levers, remedies
from manager.teachers.coach.pupil import Pupil
from manager.teachers.coach.turn import Turn
from music_machine.commands import HideScore, InterruptSession, ModifyTempo, PlayReference, StartSession
from music_machine.judging.review import Review
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.finding import to_offer
from songs.library import Entry, Library
from songs.pitch import pitch_name
from songs.score import WHOLE_BARS, Segment

_HOPELESS = 0.3
_STRUGGLING = 0.6
_SECURE = 0.95
_ONE_SLIP_IS_FINE_ABOVE = 0.85
_TRIES_BEFORE_A_CHANGE = 4

Move = Callable[[Turn], object]


def how_to_play(turn: Turn) -> str:
    if turn.at_piano:
        return "Once we start, play the keys that light up on the keyboard under the score."
    if turn.state.acoustic or not turn.here.on_computer_keys:
        return "Once we start, the chart under the score shows which holes to cover."
    return "Once we start, hold the number key shown under each note as the line reaches it."


class Lesson:
    """The coach's way through a song: it chooses the next step after each take."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.offer: Move | None = None
        self.offer_prepares_take = False
        self.last_review: Review | None = None
        self.mode_chosen = False
        self.mode_asked_for = False
        """By the learner, who is then asked before it is changed."""
        self.pupil = Pupil()
        self.passage: Segment | None = None
        """The bars being learned, of which the selection may be a drill."""
        self._under_way = False
        self._setbacks = 0
        self._failures: Counter[Segment] = Counter()
        self._other_ways: Counter[Segment] = Counter()
        self._silent_takes = 0
        self._knows_keys = False
        self.pieces_played: set[str] = set()
        self.remedies_offered: set[tuple[str, str]] = set()

    def ask(self, turn: Turn, question: str, if_yes: Move, prepares_take: bool = False) -> None:
        turn.question, self.offer, self.offer_prepares_take = question, if_yes, prepares_take

    def ask_ready(self, turn: Turn) -> None:
        if not self._knows_keys:
            self._knows_keys = True
            turn.say(how_to_play(turn))
        if self.last_review:
            self.ask(turn, turn.one_of("Ready?", "Shall we go?", "Ready for another go?"), self.start)
        else:
            self.ask(turn, "Ready? Say yes to start.", self.start)

    def comment_on(self, turn: Turn, review: Review) -> None:
        turn.say(feedback.comment_on(review, turn, briefly=self.pupil.wants_less_talk))

    def start(self, turn: Turn) -> None:
        self._set_up(turn)
        if turn.state.haptics.timing == "fixed":
            turn.say("Here comes the count-in.", "Listen for the count-in.", "Off we go, after the count-in.")
        else:
            turn.say("Play when you like.", "Begin when you are ready.")
        turn.music = StartSession()

    def demonstrate(self, turn: Turn) -> None:
        self._set_up(turn)
        turn.say("Listen, and follow the line.", "Listen to how it goes.", "Listen, and watch the notes.")
        turn.music = PlayReference()

    def set_exercise(self, turn: Turn, kind: remedies.Kind, notes: str = "") -> None:
        self.mode_chosen = True
        remedies.set_exercise(turn, kind, notes)

    def return_to_song(self, turn: Turn) -> None:
        self.mode_chosen = True
        remedies.return_to_song(turn)

    def open_song(self, turn: Turn, title: str) -> bool:
        try:
            song = self._library.find(title)
        except BadInput as problem:
            turn.say(str(problem))
            return False
        turn.load(song)
        if turn.state.tempo_multiplier != (tempo := round(turn.limits.tempo_for(1), 3)):
            turn.do(ModifyTempo(tempo_multiplier=tempo))
        if turn.state.score_hidden:
            turn.do(HideScore(state=False))
        turn.say(f"Here is {song.title}.")
        if (wind := turn.state.wind) and (changes := arrange_for_flute(song, wind).changes):
            turn.say(f"To fit the {wind.label}, {len(changes)} of its notes had to change.")
        self.forget_song()
        return True

    def forget_song(self) -> None:
        self.passage, self.last_review, self._setbacks, self._under_way = None, None, 0, False
        self._failures, self._other_ways = Counter(), Counter()

    def change_instrument(self) -> None:
        self.forget_song()
        self._knows_keys = self.mode_chosen = False

    def choose_passage(self, bars: Segment) -> None:
        self.passage, self._setbacks = bars, 0

    def introduce(self, turn: Turn) -> None:
        song = turn.state.song
        first = levers.passage_from(song, song.whole.first_bar)
        if first and first != song.whole and turn.state.segment == song.whole and self.passage is None:
            levers.select(turn, first.first_bar, first.last_bar)
        self.demonstrate(turn)

    def suggest_song(self, turn: Turn, entries: list[Entry], of_a_kind: bool = False) -> None:
        first, *others = [entry.title for entry in entries[:4]]
        if others and of_a_kind:
            turn.say(f"I have {len(entries)} of those, among them {'; '.join(others)}.")
        elif others:
            turn.say(f"I have {len(self._library.entries)} songs, among them {'; '.join(others)}.")
        self.ask(turn, f"Shall we try {first}, or will you name one?", partial(self._learn, first))

    def offer_song(self, turn: Turn, title: str) -> None:
        title = next((entry.title for entry in self._library.search(title)), title)
        self.ask(turn, f"Shall we work on {title}?", partial(self._learn, title))

    def songs_for(self, turn: Turn) -> list[Entry]:
        return to_offer([e for e in self._library.entries if not e.is_exercise], turn.state.instrument)

    def songs_after(self, turn: Turn) -> list[Entry]:
        entries = self.songs_for(turn)
        here = next((n for n, entry in enumerate(entries) if entry.title == turn.state.song.title), -1)
        following = entries[here + 1 :] + entries[: max(here, 0)]
        return to_offer(following, turn.state.instrument)

    def move_on(self, turn: Turn) -> None:
        if (bars := turn.limits.bars) and turn.state.segment.last_bar >= bars.last_bar:
            turn.say(f"Your teacher has set {turn.named(bars)} for now.")
            self.ask_ready(turn)
            return
        following = levers.passage_from(turn.state.song, (self.passage or turn.state.segment).last_bar + 1)
        if following is None:
            turn.say("That was the end of this song.")
            self.suggest_song(turn, self.songs_after(turn))
            return
        if not levers.select(turn, following.first_bar, following.last_bar):
            self.ask_ready(turn)
            return
        self.choose_passage(following)
        may_help = not self.mode_chosen and (turn.at_piano or turn.may_choose_gloves)
        if turn.state.mode == "off" and self._under_way and may_help:
            levers.choose_mode(turn, "free_adaptive" if turn.at_piano else "hint")
        self.demonstrate(turn)

    def drill(self, turn: Turn, bars: Segment) -> bool:
        whole = turn.state.song.whole
        if not (bars.first_bar in whole and bars.last_bar in whole and turn.state.song.notes_in(bars)):
            return False
        return levers.select(turn, bars.first_bar, bars.last_bar)

    def make_easier(self, turn: Turn) -> None:
        self._set_up(turn)
        if not any(
            [
                levers.raise_help(turn) or levers.hands_apart(turn),
                levers.slow_down(turn),
                self._narrow_down(turn),
            ]
        ) and levers.may_wait(turn):
            levers.wait_for_them(turn)

    def _narrow_down(self, turn: Turn) -> bool:
        """To the opening bars, unless those went well."""
        review, bars = self.last_review, turn.state.segment
        slips = review.mistakes if review and review.segment == bars and len(bars) > 2 else ()
        if review and slips and slips[0].bar >= bars.first_bar + min(4, len(bars) // 2):
            return self.drill(turn, feedback.weakest_bars(review))
        return levers.shorten(turn)

    def make_harder(self, turn: Turn) -> None:
        self._set_up(turn, quietly=True)
        if not levers.lower_help(turn):
            levers.set_tempo(turn, turn.state.tempo_multiplier + levers.TEMPO_STEP)

    def watch(self, turn: Turn, so_far: Review, bars_left: int) -> bool:
        """Stop a take that is going badly. Returns whether it was stopped."""
        hopeless = so_far.accuracy < _HOPELESS and so_far.timed and bars_left >= 2
        return hopeless and turn.do(InterruptSession())

    def respond_to_take(self, turn: Turn, review: Review) -> None:
        self._set_up(turn, quietly=True)
        before, self.last_review = self.last_review, review
        turn.reason = f"Your last take had {counts_in_words(review)}."
        self._silent_takes = self._silent_takes + 1 if review.silent else 0
        if review.silent:
            self._respond_to_silence(turn, review)
            return
        self._knows_keys, self.mode_chosen = True, False
        self.comment_on(turn, review)
        if before and as_hard(review, before) and review.accuracy > before.accuracy + 0.1:
            turn.say("That is better than last time.", "That was a step forward.")
        one_slip = len(review.mistakes) <= 1 and review.accuracy >= _ONE_SLIP_IS_FINE_ABOVE
        secure = review.completed and (review.accuracy >= _SECURE or one_slip)
        state, remedy = turn.state, remedies.remedy_for(review)
        if remedy and not state.song.exercise_by and (state.song.piece, remedy) not in self.remedies_offered:
            self.remedies_offered.add((state.song.piece, remedy))
            self.ask(turn, remedies.OFFERS[remedy], partial(self.set_exercise, kind=remedy))
        elif (
            not secure
            and remedies.is_worth_hearing(review)
            and (state.song.piece, "") not in self.remedies_offered
        ):
            self.remedies_offered.add((state.song.piece, ""))
            self.ask(turn, "Shall I play it as you did, and then as it is written?", remedies.play_their_take)
        elif secure and state.trim != WHOLE_BARS:
            self.offer_take(
                turn, f"Shall we take all of {state.where}?", partial(self.drill, bars=state.segment)
            )
        elif secure and state.song.exercise_by and not remedy and state.segment == state.song.whole:
            self.ask(turn, "Shall we put that back into the song?", self.return_to_song)
        elif secure and not review.coverage.includes(review.segment, state.hands):
            turn.say(f"Some of it was left out, so let us have all of {review.where}.")
            self.ask_ready(turn)
        elif secure:
            self._setbacks = 0
            self._advance(turn)
        else:
            self._setbacks += 1
            self._support(turn, review)

    def _respond_to_silence(self, turn: Turn, review: Review) -> None:
        turn.say("I did not hear any notes.", "I still hear nothing.")
        self._knows_keys = True
        if self._silent_takes % 2:
            turn.say(how_to_play(turn))
        elif turn.state.acoustic:
            knowledge.explain(turn, "microphone", None)
        else:
            knowledge.explain(turn, "computer_keys" if turn.here.on_computer_keys else "midi_keyboard", None)
        if review.timed and levers.may_wait(turn):
            self.offer_take(turn, "Shall I make the music wait for you?", levers.wait_for_them)
        else:
            self.ask_ready(turn)

    def _advance(self, turn: Turn) -> None:
        state, passage = turn.state, self.passage or turn.state.segment
        if len(state.segment) < len(passage):
            self.offer_take(
                turn, f"Shall we put it back into {turn.named(passage)}?", partial(self.drill, bars=passage)
            )
        elif (
            state.tempo_multiplier < round(full := turn.limits.tempo_for(1), 3)
            and state.haptics.timing == "fixed"
        ):
            faster = min(full, state.tempo_multiplier + levers.TEMPO_STEP)
            self.offer_take(turn, "Shall we go a little faster?", partial(levers.set_tempo, wanted=faster))
        elif self.mode_asked_for and (state.guides or state.haptics.timing == "free"):
            self.offer_take(turn, "Shall we try it with less help?", self._fade_help)
        elif levers.lower_help(turn):
            self.ask_ready(turn)
        elif state.hands != "both":
            self.offer_take(turn, "Shall we put the hands together?", partial(levers.set_hands, hands="both"))
        elif turn.limits.bars:
            turn.say("You can play all that your teacher has set.")
            self.ask(turn, "Shall we play it once more?", self.start)
        elif levers.passage_from(state.song, passage.last_bar + 1):
            turn.say(f"You can play {turn.named(passage, goes_on=True)} with no help at all.")
            self.ask(turn, "Shall we go on to the next bars?", self.move_on)
        elif passage != state.song.whole:
            self.offer_take(turn, "Shall we join it all up?", self._take_whole_song)
        elif not state.score_hidden:
            turn.say(f"You have played {state.song.title} with no help at all. That is a real milestone!")
            self.offer_take(turn, "Would you like to try it from memory?", self.hide_score)
        else:
            turn.say(f"You know {state.song.title} by heart!")
            self.suggest_song(turn, self.songs_after(turn)[:1])

    def _support(self, turn: Turn, review: Review) -> None:
        weakest = feedback.weakest_bars(review) if review.mistakes else turn.state.segment
        self._failures[review.segment] += 1
        failures = self._failures[review.segment]
        if self._setbacks % 4 == 0:
            turn.say("This is hard work, so take a break whenever you like.")
        if review.accuracy < _STRUGGLING and turn.state.score_hidden:
            turn.do(HideScore(state=False))
            turn.say("Let us look at the score again.")
        elif (
            self._setbacks == 2
            and review.timed
            and review.mistakes
            and feedback.trouble_is_finding_notes(review)
            and levers.may_wait(turn)
        ):
            turn.say("Let us try another way.")
            levers.wait_for_them(turn)
        elif failures >= _TRIES_BEFORE_A_CHANGE * (self._other_ways[review.segment] + 1):
            self._other_ways[review.segment] += 1
            self._try_something_else(turn, review, self._other_ways[review.segment])
            return
        elif review.accuracy < _STRUGGLING or not review.completed:
            turn.say("Let us make it easier.", "I will make it a little easier.")
            self.make_easier(turn)
        elif len(turn.state.segment) > len(weakest) and failures == 1:
            self.offer_take(
                turn, f"Shall we work on just {turn.named(weakest)}?", partial(self.drill, bars=weakest)
            )
            return
        elif not (review.timed and levers.slow_down(turn)):
            levers.raise_help(turn)
        self.ask_ready(turn)

    def _try_something_else(self, turn: Turn, review: Review, round_number: int) -> None:
        turn.say("More of the same will not mend this.", "Let us come at it from another side.")
        wrong = next((note for note in review.written_notes if note.pitch == "unrelated"), None)
        if round_number == 1 and wrong and wrong.played and wrong.written and not turn.state.song.exercise_by:
            notes = f"{pitch_name(wrong.played)} {pitch_name(wrong.written)}"
            self.ask(
                turn,
                remedies.OFFERS["finger_change"],
                partial(self.set_exercise, kind="finger_change", notes=notes),
            )
        elif round_number % 2:
            self.ask(turn, "Shall I play it as you did, and then as it is written?", remedies.play_their_take)
        else:
            turn.say("Hard places often come by themselves after a night's sleep.")
            self.ask(turn, "Shall we leave these bars for today, and go on?", self._leave_for_today)

    def _leave_for_today(self, turn: Turn) -> None:
        if turn.state.song.exercise_by:
            self.return_to_song(turn)
        else:
            self.move_on(turn)

    def hide_score(self, turn: Turn) -> None:
        turn.do(HideScore(state=True))
        turn.say("The score is hidden, so you can play from memory.")

    def offer_take(self, turn: Turn, question: str, prepare: Move) -> None:
        def prepare_and_start(turn: Turn) -> None:
            prepare(turn)
            self.start(turn)

        self.ask(turn, question, prepare_and_start, prepares_take=True)

    def _fade_help(self, turn: Turn) -> None:
        self.mode_asked_for = False
        levers.lower_help(turn)

    def _take_whole_song(self, turn: Turn) -> None:
        self.passage = turn.state.song.whole
        self.drill(turn, self.passage)

    def _learn(self, title: str, turn: Turn) -> None:
        if self.open_song(turn, title):
            self.introduce(turn)

    def _set_up(self, turn: Turn, quietly: bool = False) -> None:
        """A new song begins with full guidance, unless somebody has chosen otherwise or has played before."""
        pupil, state = self.pupil, turn.state
        is_new = state.song.piece not in pupil.pieces_under_way
        if is_new and not (self._under_way or quietly):
            untouched = (
                self.passage is None and state.segment == state.song.whole and not state.song.exercise_by
            )
            if untouched and pupil.needs_small_steps and levers.shorten(turn):
                turn.reason = "A few bars learned well are worth more than a whole song half learned."
            if pupil.is_new_to_music and state.tempo_multiplier == 1:
                levers.slow_down(turn)
        self.passage = self.passage or turn.state.segment
        if not (self._under_way or self.mode_chosen or quietly):
            self._choose_first_mode(turn, is_new)
        if not quietly:
            levers.keep_to_the_limits(turn)
        if bars := turn.limits.bars_in_place_of(self.passage.first_bar, self.passage.last_bar):
            self.passage = bars
        self._under_way = True

    def _choose_first_mode(self, turn: Turn, is_new: bool) -> None:
        if turn.state.can_wear_gloves and not turn.may_choose_gloves:
            levers.set_mode(turn, "off")
        elif not is_new:
            turn.say("You know some of this already.")
            levers.set_mode(turn, "off")
            turn.reason = "You have played bars of this song with no help before."
        else:
            mode = (
                "fixed_adaptive" if self.pupil.has_played else "free_adaptive" if turn.at_piano else "force"
            )
            levers.choose_mode(turn, mode)
            turn.reason = (
                turn.reason or "A new song is easier with help at first, which I take away as you learn it."
            )


def as_hard(review: Review, before: Review) -> bool:
    """Only then does a better take show progress."""
    now, then = review.coverage, before.coverage
    covers_as_much = {*then.right} <= {*now.right} and {*then.left} <= {*now.left}
    in_the_same_way = review.timed == before.timed and (not review.timed or now.tempo >= 0.95 * then.tempo)
    return review.segment == before.segment and covers_as_much and in_the_same_way
