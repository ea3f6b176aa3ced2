"""The manager's question about the gloves, with buttons for those who would rather not speak or type."""

from functools import partial

from pygame import FRect

from fipple.stage import theme
from fipple.stage.painter import Painter, Target
from manager.workshop.consent_keeper import ConsentKeeper


def draw_question(painter: Painter, area: FRect, consent: ConsentKeeper, how_to_arm: str) -> None:
    if question := consent.question:
        card = _draw_card(painter, area, question.statement, question.words)
        for label, yes, right, colour in (("Yes", True, 130, theme.GO), ("No", False, 20, theme.STOP)):
            place = FRect(card.right - right - 100, card.bottom - 58, 100, 42)
            painter.button(place, label, partial(consent.answer, question, yes), colour, size=18)
    elif consent.waits_for_arming:
        _draw_card(
            painter, area, "The gloves are held, and the music starts once they are armed.", how_to_arm
        )


def _draw_card(painter: Painter, area: FRect, statement: str, last_line: str) -> FRect:
    words = painter.lettering(statement, 18, theme.TEXT, wrap=area.width - 100)
    card = FRect(area.left + 30, 0, area.width - 60, words.height / painter.scale + 90)
    card.bottom = area.bottom - 44
    painter.box(card, theme.PANEL, radius=14)
    painter.box(card, theme.ACCENT, radius=14, outline=3)
    painter.picture(words, (card.left + 20, card.top + 16))
    painter.text(last_line, (card.left + 20, card.bottom - 37), 22, theme.ACCENT, bold=True)
    painter.targets.append(Target("question", card, click=lambda: None))
    return card
