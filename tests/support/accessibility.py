"""axe-core, which .ci/check-javascript installs."""

import os
from functools import cache
from pathlib import Path

import pytest

_AXE = Path(__file__).resolve().parents[2] / ".ci/javascript/node_modules/axe-core/axe.min.js"
_RUN = """async () => {
  const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
  return violations.flatMap(({ id, impact, nodes }) =>
    nodes.map((node) => [impact, id, node.html.slice(0, 150), node.failureSummary]));
}"""


@cache
def axe_source():
    if not _AXE.is_file() and "CI" not in os.environ:
        pytest.skip("needs axe-core; .ci/check-javascript installs it")
    return _AXE.read_text()


def findings_on(page):
    """Each has its impact, its rule, the element and what is wrong with it."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(axe_source())
    return page.evaluate(_RUN)
