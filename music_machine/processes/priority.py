"""Who gets the processor first.

On Linux these hold for the calling thread and for those that it starts, and elsewhere for the whole process.
"""

import ctypes
import os
import platform
import struct
import sys

STAGE_NICENESS = 5
# Any lower in priority, and other programs would hold a transcript up for many seconds.
INFERENCE_NICENESS = 2
_SHORT_SLICE_NS = 100_000
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}


def ask_for_prompt_turns() -> None:
    """From Linux 6.12, a thread that asks for short time slices need not wait for the end of a long one."""
    if sys.platform == "win32":
        # Otherwise a timed wait ends only on a tick of 15.6 ms.
        ctypes.WinDLL("winmm").timeBeginPeriod(1)
    call = _SCHED_SETATTR.get(platform.machine()) if sys.maxsize > 2**32 else None
    if sys.platform == "linux" and call and os.sched_getscheduler(0) == os.SCHED_OTHER:
        wish = struct.pack("IIQiIQQQ", 48, os.SCHED_OTHER, 0, os.nice(0), 0, _SHORT_SLICE_NS, 0, 0)
        ctypes.CDLL(None).syscall(call, 0, wish, 0)


def yield_to_the_music(niceness: int) -> None:
    """On a busy computer, a late frame or a late answer is better than a gap in the sound."""
    if sys.platform == "linux":
        os.nice(niceness)
    elif niceness <= STAGE_NICENESS:
        # It would also hold back the listening for a voice, or a machine that the stage starts again.
        return
    elif sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(max(0, niceness - os.nice(0)))
