"""Run each with `python -m benchmarks.NAME`. docs/performance.md has the figures."""

from fipple.settings.environment import limit_maths_threads

limit_maths_threads()
