"""YAML as plain lists, mappings and text, with the line of each value."""

from dataclasses import dataclass
from typing import Any

import yaml

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""
MOST_DEPTH = 8


@dataclass(frozen=True, order=True)
class Fault:
    line: int
    text: str


class Unreadable(Exception):
    def __init__(self, line: int, text: str) -> None:
        self.fault = Fault(line, text)


class Outline:
    """Every value stays text, because YAML would read the mode `off` as false. An empty one is left out."""

    def __init__(self, text: str) -> None:
        self.faults: list[Fault] = []
        self._lines: dict[Place, int] = {}
        try:
            _check_shape(text)
            root = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            unclosed = "quoted" in (error.context or "") or "simple key" in (error.context or "")
            mark = error.context_mark if unclosed else error.problem_mark
            advice = "Indent with spaces, and put text that holds a colon in quotes."
            problem = f"It is not valid YAML ({error.problem}). {advice}"
            raise Unreadable(min(mark.line + 1, text.count("\n") + 1) if mark else 1, problem) from error
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise Unreadable(line, "It holds a control character. Remove it.") from error
        if not isinstance(root, yaml.MappingNode):
            raise Unreadable(1, "It is not a protocol. Begin from: fipple study example -o FILE")
        self.content: dict[str, Any] = self._plain(root, ())

    def line_of(self, place: Place) -> int:
        """Of a value that is missing, the line of what should hold it."""
        while place and place not in self._lines:
            place = place[:-1]
        return self._lines.get(place, 1)

    def _plain(self, node: yaml.Node, place: Place) -> Any:
        if isinstance(node, yaml.SequenceNode):
            self._lines |= {(*place, n): item.start_mark.line + 1 for n, item in enumerate(node.value)}
            return [self._plain(item, (*place, n)) for n, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        mapping = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                self.faults.append(Fault(line, "A key must be a plain word. Remove the brackets."))
            elif first := self._lines.get((*place, key.value)):
                self.faults.append(Fault(line, f"{key.value[:40]} is on line {first} already. Remove one."))
            else:
                self._lines[*place, key.value] = line
                if (plain := self._plain(value, (*place, key.value))) != "":
                    mapping[key.value] = plain
                elif place == ("conditions",):
                    mapping[key.value] = {}
        return mapping


def _check_shape(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            raise Unreadable(line, "A protocol has no aliases. Write the value out, or put it in quotes.")
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MOST_DEPTH:
            raise Unreadable(line, f"It is nested more than {MOST_DEPTH} deep. Check the brackets.")
