"""Pause, seek and speed: where on the reel a replay is, at any time on the machine's clock."""

SPEEDS = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 4.0)
# Time for the sound of a new position to reach the speaker.
_RUN_UP_S = 0.15


class Transport:
    """Where a replay is on its reel, and how fast it moves."""

    def __init__(self, length_s: float) -> None:
        self.length_s = length_s
        self.speed = 1.0
        self.playing = False
        self.from_s = 0.0
        self.since_s = 0.0
        """It was at `from_s` at this time."""

    def position_s(self, now_s: float) -> float:
        moved_s = self.speed * max(0.0, now_s - self.since_s) if self.playing else 0.0
        return min(self.length_s, self.from_s + moved_s)

    def seek(self, position_s: float, now_s: float) -> None:
        self.from_s, self.since_s = min(max(position_s, 0.0), self.length_s), now_s + _RUN_UP_S

    def play(self, playing: bool, now_s: float) -> None:
        position_s = self.position_s(now_s)
        self.seek(0.0 if playing and position_s == self.length_s else position_s, now_s)
        self.playing = playing

    def change_speed(self, steps: int, now_s: float) -> None:
        self.seek(self.position_s(now_s), now_s)
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]


def as_clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
