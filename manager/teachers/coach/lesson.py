"""Where the lesson stands, and the moves that the coach can make from there."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from manager.teachers.coach import feedback, levers, remedies
from manager.teachers.coach.pupil import Pupil
from manager.teachers.coach.turn import Turn
from music_machine.commands import HideScore, ModifyTempo, PlayReference, StartSession
from music_machine.judging.review import Review
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.finding import title_for_both_hands, to_offer
from songs.library import Entry, Library
from songs.score import Segment

Move = Callable[[Turn], object]


def how_to_play(turn: Turn) -> str:
    if turn.at_piano:
        return "Once we start, play the keys that light up on the keyboard under the score."
    if turn.state.acoustic or not turn.here.on_computer_keys:
        return "Once we start, the chart under the score shows which holes to cover."
    return "Once we start, hold the number key shown under each note as the line reaches it."


class Lesson:
    """The coach's way through a song."""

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
        self.setbacks = 0
        self.failures: Counter[Segment] = Counter()
        self.other_ways: Counter[Segment] = Counter()
        self.knows_keys = False
        self.pieces_played: set[str] = set()
        self.remedies_offered: set[tuple[str, str]] = set()

    def ask(self, turn: Turn, question: str, if_yes: Move, prepares_take: bool = False) -> None:
        turn.question, self.offer, self.offer_prepares_take = question, if_yes, prepares_take

    def ask_ready(self, turn: Turn) -> None:
        if not (self.knows_keys or turn.state.paused):
            self.knows_keys = True
            turn.say(how_to_play(turn))
        if self.last_review:
            self.ask(turn, turn.one_of("Ready?", "Shall we go?", "Ready for another go?"), self.start)
        else:
            self.ask(turn, "Ready? Say yes to start.", self.start)

    def comment_on(self, turn: Turn, review: Review) -> None:
        turn.say(feedback.comment_on(review, turn, briefly=self.pupil.wants_less_talk))

    def start(self, turn: Turn) -> None:
        self.set_up(turn)
        if turn.state.haptics.timing == "fixed":
            turn.say("Here comes the count-in.", "Listen for the count-in.", "Off we go, after the count-in.")
        else:
            turn.say("Play when you like.", "Begin when you are ready.")
        turn.music = StartSession()

    def demonstrate(self, turn: Turn) -> None:
        self.set_up(turn)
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
        self.tell_of_both_hands(turn)
        self.forget_song()
        return True

    def tell_of_both_hands(self, turn: Turn) -> None:
        if piece := self.for_both_hands(turn, turn.state.song.title):
            turn.say(levers.ONE_HAND)
            turn.say(f"For both hands, ask for {piece}.")

    def for_both_hands(self, turn: Turn, title: str) -> str | None:
        return title_for_both_hands(title, self._library.entries) if turn.at_piano else None

    def forget_song(self) -> None:
        self.passage, self.last_review, self.setbacks, self._under_way = None, None, 0, False
        self.failures, self.other_ways = Counter(), Counter()

    def change_instrument(self) -> None:
        self.forget_song()
        self.knows_keys = self.mode_chosen = False

    def choose_passage(self, bars: Segment) -> None:
        self.passage, self.setbacks = bars, 0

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
            songs = sum(not entry.is_exercise for entry in self._library.entries)
            turn.say(f"I have {songs} songs, among them {'; '.join(others)}.")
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
        self.set_up(turn)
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
        self.set_up(turn, quietly=True)
        if not levers.lower_help(turn):
            levers.set_tempo(turn, turn.state.tempo_multiplier + levers.TEMPO_STEP)

    def hide_score(self, turn: Turn) -> None:
        turn.do(HideScore(state=True))
        turn.say("The score is hidden, so you can play from memory.")

    def offer_take(self, turn: Turn, question: str, prepare: Move) -> None:
        def prepare_and_start(turn: Turn) -> None:
            prepare(turn)
            self.start(turn)

        self.ask(turn, question, prepare_and_start, prepares_take=True)

    def _learn(self, title: str, turn: Turn) -> None:
        if self.open_song(turn, title):
            self.introduce(turn)

    def set_up(self, turn: Turn, quietly: bool = False) -> None:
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
