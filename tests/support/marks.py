"""A test gets its marks from the helpers and fixtures that it uses, each of which says what it `needs`."""

import inspect
from functools import cache, wraps
from types import CodeType

MARKS = {
    "real_time": "waits on processes or devices that run by the real clock",
    "browser": "drives Chromium or Firefox",
    "models": "loads the downloaded speech models",
    "emulator": "builds the firmware's images, or runs them in an emulator",
    "slow": "starts the command or a server, or works through much data",
}

# The marks of the test that is running. Benchmarks use the same helpers, and leave this as None.
granted = None


def require(mark):
    assert granted is None or mark in granted, f"This test needs @pytest.mark.{mark}: it {MARKS[mark]}."


def needs(mark):
    """For a helper. A test that reaches it by a way that `marks_of` cannot see fails until it is marked."""

    def decorate(helper):
        @wraps(helper)
        def checked(*arguments, **options):
            require(mark)
            return helper(*arguments, **options)

        checked.needs = mark
        return checked

    return decorate


@cache
def marks_of(function):
    """What is needed by the helpers that it names, and by those that they name in turn."""
    seen, waiting = set(), [function]
    while waiting:
        if (helper := waiting.pop()) not in seen:
            seen.add(helper)
            waiting.extend(filter(_is_test_code, _used_by(helper)))
    return {helper.needs for helper in seen if hasattr(helper, "needs")}


def _is_test_code(value):
    return (inspect.isfunction(value) or inspect.isclass(value)) and value.__module__.startswith("tests.")


def _used_by(helper):
    if inspect.isclass(helper):
        return [*vars(helper).values(), *helper.__bases__]
    function = inspect.unwrap(helper)
    names = set(_names_in(function.__code__))
    used = [function.__globals__.get(name) for name in names]
    modules = filter(inspect.ismodule, used)
    return used + [vars(module).get(name) for module in modules for name in names]


def _names_in(code):
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
