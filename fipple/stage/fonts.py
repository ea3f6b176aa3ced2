"""The system's fonts, with one for Chinese and Japanese titles."""

import re
from functools import cache

import pygame

_LATIN = "inter,segoeui,helveticaneue,notosans,ubuntu,liberationsans,dejavusans,arial"
_CJK = (
    "notosanscjksc,notosanscjk,notosanscjkjp,sourcehansanssc,pingfangsc,pingfang,hiraginosansgb,"
    "microsoftyahei,microsoftyaheimicrosoftyaheiui,wenquanyimicrohei,wenquanyizenhei,droidsansfallback,"
    "simhei,arialunicodems"
)
_NEEDS_CJK = re.compile(r"[\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef]")
NO_CJK_FONT = (
    "Chinese titles need a font that this computer lacks. On Debian or Ubuntu: apt install fonts-noto-cjk"
)


def font_for(text: str, pixels: int, bold: bool) -> pygame.Font:
    wide = bool(_NEEDS_CJK.search(text)) and _file(_CJK, False) is not None
    return _font(_file(_CJK if wide else _LATIN, bold), pixels)


def lacks_glyphs(text: str) -> bool:
    return bool(_NEEDS_CJK.search(text)) and _file(_CJK, False) is None


@cache
def _file(families: str, bold: bool) -> str | None:
    return pygame.font.match_font(families, bold)


@cache
def _font(file: str | None, pixels: int) -> pygame.Font:
    # pygame shrinks its own font to 69% of the size that is asked for.
    return pygame.Font(file, pixels if file else round(pixels / 0.72))
