"""Models free hundreds of megabytes after each use. Taking them afresh costs a tenth of their time."""

import ctypes
import platform
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from typing import TypeVar

_Order = TypeVar("_Order")

_TALK_IS_OVER_AFTER_S = 15.0
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MEGABYTE = 2**20


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_free_memory() -> None:
    if glibc := _glibc():
        glibc.mallopt(_M_MMAP_THRESHOLD, 32 * _MEGABYTE)
        glibc.mallopt(_M_TRIM_THRESHOLD, 128 * _MEGABYTE)


def give_back_free_memory() -> None:
    if glibc := _glibc():
        glibc.malloc_trim(0)


def next_order(orders: SimpleQueue[_Order]) -> _Order:
    """The free memory is given back if the wait is long."""
    with suppress(Empty):
        return orders.get(timeout=_TALK_IS_OVER_AFTER_S)
    give_back_free_memory()
    return orders.get()
