"""One seeded fault in the middle of guidance, and what the servos did about it."""

from dataclasses import dataclass

from music_machine.haptics.gloves import Guide
from tests.support.wired_rig import WiredRig

BYTE_FAULTS = ("lost bytes", "doubled bytes", "flipped bits", "doubled frames", "noise")
ENDINGS = ("unplugged", "one wire cut", "reset", "host killed", "window frozen")
KINDS = (*BYTE_FAULTS, *ENDINGS)
STRENGTHS = (0.35, 0.6, 1.0)
UP_US, DOWN_US = 133, 100


@dataclass
class Outcome:
    kind: str
    was_pushing: bool
    outside_limits: bool = False
    unasked_move: bool = False
    left_pushing: bool = False
    rearmed: bool = False
    released_s: float | None = None


def _damage(kind, rng):
    chance = rng.choice((0.003, 0.02, 0.1, 0.4))
    per_byte = {
        "lost bytes": lambda byte: [],
        "doubled bytes": lambda byte: [byte, byte],
        "flipped bits": lambda byte: [byte ^ 1 << rng.randrange(8)],
        "noise": lambda byte: [byte, *rng.randbytes(rng.randrange(9))],
    }
    if kind == "doubled frames":
        return lambda data: data * rng.choice((1, 2, 3))
    return lambda data: bytes(b for x in data for b in (per_byte[kind](x) if rng.random() < chance else [x]))


def run_fault(seed):
    kind = KINDS[seed % len(KINDS)]
    wired = WiredRig(jitter_s=0.004, drift=(seed % 11 - 5) / 1000, seed=seed).arm()
    rng, asked_us, outcome = wired.rng, [{0} for _ in range(6)], Outcome(kind, False)
    neutrals_us = [servo.neutral_us for servo in wired.core.servos]

    def check():
        for finger, (servo, neutral_us) in enumerate(zip(wired.core.servos, neutrals_us, strict=True)):
            upward = 1 if finger < 3 else -1
            within = -DOWN_US <= upward * (servo.pulse_us - neutral_us) <= UP_US
            outcome.outside_limits |= bool(servo.pulse_us) and not within
            outcome.unasked_move |= upward * (servo.target_us - neutral_us) not in asked_us[finger]

    def guide(notes):
        for _ in range(notes):
            for finger in range(6):
                direction, strength = rng.choice(("up", "down", "down", "release")), rng.choice(STRENGTHS)
                asked_us[finger].add(int({"up": UP_US, "down": -DOWN_US, "release": 0}[direction] * strength))
                wired.rig.move(Guide(wired.now_s, finger, direction, strength))
            wired.run(rng.uniform(0.03, 0.15))

    wired.each_step = check
    guide(2)
    outcome.was_pushing = any(servo.pushing for servo in wired.core.servos)
    if kind in BYTE_FAULTS:
        for line in rng.choice(((wired.down,), (wired.up,), (wired.down, wired.up))):
            line.damage = _damage(kind, rng)
        guide(5)
        # The line is still bad when the session ends.
        wired.guiding = False
        wired.run(0.8)
    else:
        outcome.released_s = _end(wired, kind)
        wired.down.damage = wired.up.damage = lambda data: data
        wired.host_runs = wired.window_answers = True
        guide(4)
        outcome.rearmed = wired.armed
    outcome.left_pushing = not wired.released
    return outcome


def _end(wired, kind):
    if kind == "reset":
        wired.core.reset(wired.board_us)
    elif kind == "host killed":
        wired.host_runs = False
    elif kind == "window frozen":
        wired.window_answers = False
    else:
        for line in (wired.down, wired.up) if kind == "unplugged" else (wired.down,):
            line.damage = lambda data: b""
    return wired.until(lambda: wired.released and not wired.armed, patience_s=4)
