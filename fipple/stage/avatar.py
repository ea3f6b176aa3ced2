"""The robot teacher's face: how time, mood and loudness become a pose."""

import math
import random

from pygame import FRect

from fipple.stage.avatar_art import Pose, draw_pose
from fipple.stage.painter import Painter
from music_machine.robot.face import Mood

EASING_S, HEARING_DECAY_S, BLINK_S, WHIM_S = 0.09, 0.15, 0.2, 1.5
WHIMS = (
    Pose(gaze_x=-11, gaze_y=1, tilt=-3),
    Pose(gaze_x=10, gaze_y=-4, tilt=3),
    Pose(left_eye=-1, right_eye=-1, smile=1, tilt=-4),
    Pose(right_brow=6, left_brow=-1, tilt=4, smile=0.33),
    Pose(right_eye=-1, left_brow=4, smile=1, tilt=5, right_hand_x=122, right_hand_y=36),
)


def _pose_for(mood: Mood, resting: Pose, voice: float, heard: float, now_s: float) -> Pose:
    def wave(period_s: float, delay: float = 0) -> float:
        return math.sin(math.tau * (now_s / period_s - delay))

    match mood:
        case "idle":
            pose = resting
        case "listening":
            pose = Pose(tilt=8, y=2 * heard, left_eye=1.17, right_eye=1.17, left_brow=5, right_brow=5)
            pose = pose._replace(smile=0.33, left_hand_x=-101, left_hand_y=12, left_hand_turn=-12)
            pose = pose._replace(sound_arcs=1, antenna=-8)
        case "thinking":
            pose = Pose(x=-18, tilt=-7, gaze_x=10 + 2 * wave(3), gaze_y=-8, smile=0.33, thought=1)
            pose = pose._replace(left_brow=0, right_brow=4, left_hand_x=-104)
            pose = pose._replace(right_hand_x=26, right_hand_y=56 + 3 * wave(0.7), right_hand_turn=-36)
        case "speaking":
            pose = Pose(
                tilt=2.5 * wave(3.1), y=1 - 3 * voice, left_brow=1 + 4 * voice, right_brow=1 + 4 * voice
            )
            pose = pose._replace(right_hand_x=114, right_hand_y=50 + 7 * wave(1.9))
            pose = pose._replace(right_hand_turn=45 + 14 * wave(1.9), left_hand_x=-92 + 6 * wave(2.7))
        case "watching":
            pose = Pose(x=6 * wave(2.4), tilt=4 * wave(2.4) - 1, gaze_x=-14, gaze_y=2, music=1)
            pose = pose._replace(left_hand_x=-122, left_hand_y=48 - 6 * wave(1.2))
            pose = pose._replace(left_hand_turn=-22 + 20 * wave(1.2), antenna=14 * wave(2.4, 0.2))
        case "pleased":
            pose = Pose(
                y=1 + 2.5 * wave(0.6), tilt=4 * wave(1.2), left_eye=-1, right_eye=-1, smile=1, sparkles=1
            )
            pose = pose._replace(left_hand_x=-126, left_hand_y=4, left_hand_turn=-24 + 22 * wave(0.6))
            pose = pose._replace(right_hand_x=126, right_hand_y=4, right_hand_turn=24 - 22 * wave(0.6))
    return pose._replace(
        y=pose.y + 2.5 * wave(3.4),
        antenna=pose.antenna + 5 * wave(3.4, 0.25),
        left_hand_y=pose.left_hand_y + 2.5 * wave(3.4, 0.15),
        right_hand_y=pose.right_hand_y + 2.5 * wave(3.4, 0.15),
    )


class Avatar:
    """Turns time, mood and loudness into the robot teacher's pose."""

    def __init__(self) -> None:
        self._chance = random.Random(1)
        self._pose = self._whim = Pose()
        self._heard = 0.0
        self._drawn_s = self._blink_s = self._whim_s = -math.inf

    def draw(
        self, painter: Painter, area: FRect, mood: Mood, mouth: float, input_level: float, now_s: float
    ) -> None:
        """`mouth` and `input_level` are the teacher's and the learner's loudness, from 0 to 1."""
        elapsed_s, self._drawn_s = max(0.0, now_s - self._drawn_s), now_s
        mouth = min(1.0, max(0.0, mouth))
        self._heard = min(1.0, max(self._heard * math.exp(-elapsed_s / HEARING_DECAY_S), input_level))
        if now_s > self._blink_s + BLINK_S:
            twice = self._chance.random() < 0.15
            self._blink_s = now_s + (0.1 if twice else self._chance.uniform(1.5, 5))
        if now_s > self._whim_s + WHIM_S:
            self._whim_s = now_s + self._chance.uniform(1.5, 4.5)
            self._whim = self._chance.choice([whim for whim in WHIMS if whim != self._whim])

        goal = _pose_for(mood, self._whim if now_s >= self._whim_s else Pose(), mouth, self._heard, now_s)
        share = 1 - math.exp(-elapsed_s / EASING_S)
        pose = self._pose = Pose(*(a + (b - a) * share for a, b in zip(self._pose, goal, strict=True)))
        lids = 1 - math.sin(math.pi * max(0.0, now_s - self._blink_s) / BLINK_S)
        left_eye, right_eye = (min(eye, eye * lids) for eye in (pose.left_eye, pose.right_eye))
        draw_pose(
            painter, area, pose._replace(left_eye=left_eye, right_eye=right_eye), mouth, self._heard, now_s
        )
