"""Who gets the processor first. On Linux these hold for the calling thread and for those that it starts."""

import ctypes
import os
import platform
import struct
import sys

STAGE_NICENESS = 5
INFERENCE_NICENESS = 10
_SHORT_SLICE_NS = 100_000
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}


def ask_for_prompt_turns() -> None:
    """From Linux 6.12, a thread that asks for short time slices need not wait for the end of a long one."""
    call = _SCHED_SETATTR.get(platform.machine()) if sys.maxsize > 2**32 else None
    if sys.platform == "linux" and call and os.sched_getscheduler(0) == os.SCHED_OTHER:
        wish = struct.pack("IIQiIQQQ", 48, os.SCHED_OTHER, 0, os.nice(0), 0, _SHORT_SLICE_NS, 0, 0)
        ctypes.CDLL(None).syscall(call, 0, wish, 0)


def yield_to_the_music(niceness: int) -> None:
    """On a busy computer, a late frame or a late answer is better than a gap in the sound."""
    if hasattr(os, "nice"):
        os.nice(niceness)
