"""Ctrl-C and a request to terminate both end a command in the same way, wherever they catch it."""

import _thread
import signal
import sys
import threading

_AGAIN_AFTER_S = 0.05


def end_when_asked() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    report = sys.unraisablehook

    # Python drops an exception that is raised in a finalizer, and an interrupt can land in one.
    def repeat_a_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
        if not issubclass(lost.exc_type, KeyboardInterrupt):
            report(lost)
        elif not sys.is_finalizing():
            again = threading.Timer(_AGAIN_AFTER_S, _interrupt)
            again.daemon = True
            again.start()

    sys.unraisablehook = repeat_a_lost_interrupt


def _interrupt() -> None:
    if sys.platform == "win32":
        _thread.interrupt_main(signal.SIGTERM)
    elif main := threading.main_thread().ident:
        # Only a real signal wakes a thread that is sleeping or reading.
        signal.pthread_kill(main, signal.SIGTERM)
