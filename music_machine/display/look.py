"""How a learner likes the score to look. Every colour has a contrast of 4.5 to 1 with the paper."""

from dataclasses import dataclass
from typing import Literal, get_args

from songs.pitch import class_name, spelled

Colours = Literal["letters", "hands", "black"]
COLOURS: tuple[Colours, ...] = get_args(Colours)
SIZES = (0.8, 1.0, 1.25, 1.5, 1.8)
BLACK = "#000000"
COLOUR_OF_LETTER = {
    "C": "#c63d0c",
    "D": "#826c00",
    "E": "#007a3d",
    "F": "#00768f",
    "G": "#1449d0",
    "A": "#8540c4",
    "B": "#9f1d3f",
}
COLOUR_OF_HAND = ("#1449d0", "#b34700")


@dataclass(frozen=True)
class Look:
    colours: Colours = "letters"
    letter_names: bool | None = None
    """Until it is chosen, wind players have them and pianists do not."""
    size: float = 1.0

    def names_letters(self, is_wind: bool) -> bool:
        return is_wind if self.letter_names is None else self.letter_names

    def colour(self, letter: str, hand: int) -> str:
        return {"letters": COLOUR_OF_LETTER[letter], "hands": COLOUR_OF_HAND[hand]}.get(self.colours, BLACK)


def colour_of(pitch: int, fifths: int = 0) -> str:
    return COLOUR_OF_LETTER[spelled(pitch, fifths)[0] if fifths else class_name(pitch)[0]]


def classes_of(letter: str, hand: int) -> str:
    """What marks a note in the SVG, for `style_sheet` to find it."""
    return f"letter-{letter} hand-{hand}"


def style_sheet(colours: Colours) -> str:
    """For a note's head, stem and accidental. Its words stay black."""
    by_class = {
        "letters": {f"letter-{letter}": colour for letter, colour in COLOUR_OF_LETTER.items()},
        "hands": {f"hand-{hand}": colour for hand, colour in enumerate(COLOUR_OF_HAND)},
    }.get(colours, {})
    rules = [f".{name}{{color:{colour};fill:{colour}}}" for name, colour in by_class.items()]
    return "".join(rules) + f".verse{{color:{BLACK};fill:{BLACK}}}"
