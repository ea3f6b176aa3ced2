from itertools import combinations, pairwise
from typing import get_args

import numpy as np
import pygame
import pytest
from pygame import FRect

from fipple.stage import theme
from fipple.stage.avatar import Avatar
from fipple.stage.display import open_display
from fipple.stage.painter import Painter
from music_machine.robot.face import Mood

MOODS = get_args(Mood)
AREA = FRect(20, 20, 340, 190)
INSIDE_OF_MOUTH, IRIS = "#5c2145", "#3572c6"


@pytest.fixture
def painter(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    open_display()
    return Painter(pygame.display.set_mode((1280, 800)), (0, 0))


def frame(painter, avatar, mood, mouth=0.0, heard=0.0, now_s=0.0):
    painter.box(AREA, theme.PANEL)
    avatar.draw(painter, AREA, mood, mouth, heard, now_s)
    return painter.surface.subsurface(painter.pixels(AREA)).copy()


def pixels_of(picture, colour):
    return pygame.mask.from_threshold(picture, colour, (8, 8, 8, 255)).count()


@pytest.mark.parametrize("mood", MOODS)
def test_the_mouth_follows_loudness_within_a_frame(painter, mood):
    avatar = Avatar()
    pictures = [frame(painter, avatar, mood, m, now_s=n / 60) for n, m in enumerate((1, 0.6, 0.3, 0))]
    loud, medium, soft, silent = (pixels_of(picture, INSIDE_OF_MOUTH) for picture in pictures)
    assert loud > medium > soft > silent == 0


def test_it_blinks_briefly_at_irregular_intervals(painter):
    avatar = Avatar()
    shut = [not pixels_of(frame(painter, avatar, "listening", now_s=n / 30), IRIS) for n in range(600)]
    blinks = [n for n, (before, after) in enumerate(pairwise(shut)) if after and not before]
    assert len({later - earlier for earlier, later in pairwise(blinks)}) >= 3
    assert sum(shut) < 60


def test_moods_and_the_learners_loudness_change_the_silhouette(painter):
    pictures = [frame(painter, Avatar(), mood) for mood in MOODS]
    pictures.append(frame(painter, Avatar(), "listening", heard=1))
    shapes = [(pygame.surfarray.array3d(picture) != theme.PANEL[:3]).any(axis=2) for picture in pictures]
    assert all(np.sum(one != other) > 500 for one, other in combinations(shapes, 2))


@pytest.mark.parametrize("area", [AREA, FRect(50, 50, 90, 300), FRect(50, 50, 400, 60), FRect(9, 9, 4, 4)])
def test_it_draws_only_inside_its_area(painter, area):
    avatar = Avatar()
    painter.surface.fill("black")
    for n in range(180):
        avatar.draw(painter, area, MOODS[n // 30], n % 4 - 1, n % 5 - 1, n / 20)
    assert pygame.surfarray.array3d(painter.surface).any()
    painter.surface.fill("black", painter.pixels(area))
    assert not pygame.surfarray.array3d(painter.surface).any()
