"""Keeps text parameters as they were typed.

ROS guesses a parameter's type from its spelling, so the code `008` would arrive as 8.0 and `no` as false. It leaves
quoted values alone. We therefore quote each text parameter's value before ROS reads the command line and its files.
`ros2 launch` hands its arguments over in such a file.
"""

import json
import tempfile
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from nico_gaze.nodes.parameters import is_quoted

YAML_END = "\n...\n"  # launch_ros writes a `Parameter` as a whole YAML document


def with_text_quoted(arguments: Sequence[str], names: Container[str], scratch: Path) -> list[str]:
    """The command line, with the values of `names` in quotes. Parameter files are replaced by copies in `scratch`."""
    quoted = list(arguments)
    for index, option in enumerate(arguments[:-1]):
        if option in ("-p", "--param"):
            quoted[index + 1] = _quote_rule(arguments[index + 1], names)
        elif option == "--params-file":
            quoted[index + 1] = _quote_file(arguments[index + 1], names, scratch)
    return quoted


def _quote(text: str) -> str:
    """A JSON string is also a quoted YAML string."""
    return json.dumps(text, ensure_ascii=False)


def _quote_rule(rule: str, names: Container[str]) -> str:
    """A rule is NAME:=VALUE or NODE:NAME:=VALUE."""
    key, _, value = rule.partition(":=")
    value = value.removesuffix(YAML_END).strip()
    if key.rpartition(":")[2] not in names or is_quoted(value):
        return rule
    return f"{key}:={_quote(value)}"


def _quote_file(path: str, names: Container[str], scratch: Path) -> str:
    try:
        root: Any = yaml.compose(Path(path).read_bytes(), yaml.BaseLoader)
        spans = {(value.start_mark.index, value.end_mark.index): value for value in _bare_values(root, names)}
    except (OSError, yaml.YAMLError, RecursionError):
        return path  # ROS says what is wrong with it
    if not spans:
        return path
    text = root.start_mark.buffer.rstrip("\0")
    for (start, end), value in sorted(spans.items(), reverse=True):
        typed = value.value if isinstance(value, yaml.ScalarNode) else text[start:end]
        text = f"{text[:start]} {_quote(typed)}{text[end:]}"
    # The copy keeps the file's name and line numbers, for ROS's messages.
    copy = Path(tempfile.mkdtemp(dir=scratch), Path(path).name)
    copy.write_bytes(text.encode())
    return str(copy)


def _bare_values(node: yaml.Node, names: Container[str]) -> Iterator[yaml.Node]:
    """The values of `names` that have no quotes, such as `008` and `[1]`, whichever nodes they are for."""
    if not isinstance(node, yaml.MappingNode):
        return
    for key, section in node.value:
        if key.value != "ros__parameters" or not isinstance(section, yaml.MappingNode):
            yield from _bare_values(section, names)
            continue
        for name, value in section.value:
            is_bare = not value.style if isinstance(value, yaml.ScalarNode) else value.flow_style
            if is_bare and str(name.value) in names:
                yield value
