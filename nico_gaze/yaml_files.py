"""The YAML files that users write and keep, with one-line errors."""

import io
import itertools
import json
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from ruamel.yaml import YAML

from nico_gaze.errors import GazeError
from nico_gaze.files import replacing

MAX_BYTES = 1_000_000
MAX_NESTING = 20


def _ascending(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("give the least value first, and then the most")
    return span


Version = Annotated[int, Field(ge=1, le=1)]
Positive = Annotated[float, Field(gt=0)]
Chance = Annotated[float, Field(ge=0, le=1)]
Span = Annotated[tuple[float, float], AfterValidator(_ascending)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, str_strip_whitespace=True)


SectionT = TypeVar("SectionT", bound=Section)


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, so that the schema decides: `007` and `no` stay ids."""

    nesting = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.nesting >= MAX_NESTING:
            raise yaml.YAMLError(f"nested deeper than the limit of {MAX_NESTING} levels")
        self.nesting += 1
        node = super().compose_node(parent, index)
        self.nesting -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would silently keep the last of two, and with it half of someone's objects.
        for key, count in Counter(str(key.value) for key, _ in node.value).items():
            if count > 1:
                raise yaml.YAMLError(f"`{key}` appears twice in the block from line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)


def first_problem(error: ValidationError) -> str:
    # A misspelt key also shows as a missing one; the misspelling is the more useful to name.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    message = {
        "extra_forbidden": "unknown key; check its spelling",
        "model_type": "expected keys with values",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    field = ".".join(map(str, problem["loc"]))
    return f"{field}: {message}" if field else message


def load_yaml(content: bytes, source: Path | str) -> Any:
    if len(content) > MAX_BYTES:
        raise GazeError(f"{source}: larger than the limit of {MAX_BYTES:,} bytes")
    try:
        return yaml.load(content, _Loader)
    except yaml.YAMLError as error:
        raise GazeError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from error


def validated(content: Any, schema: type[SectionT], source: Path | str) -> SectionT:
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        raise GazeError(f"{source}: {first_problem(error)}") from error


def parse_yaml(content: bytes, schema: type[SectionT], source: Path | str) -> SectionT:
    return validated(load_yaml(content, source), schema, source)


def read_small_file(path: Path | str) -> bytes:
    """No more than shows that it is too large."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise GazeError(f"{path}: {error.strerror}") from error


def read_yaml(path: Path | str, schema: type[SectionT]) -> SectionT:
    return parse_yaml(read_small_file(path), schema, path)


def _fields(content: Section) -> dict[str, Any]:
    version = content.model_dump(mode="json", include={"version"})
    return version | content.model_dump(mode="json", exclude_defaults=True)


def as_yaml(content: Section) -> str:
    return yaml.safe_dump(_fields(content), default_flow_style=None, sort_keys=False, allow_unicode=True, width=120)


def _changed(document: Any, old: Any, new: Any) -> Any:
    """`document`, which means `old`, touched only where it must be in order to mean `new`."""
    if old == new and document is not None:
        return document
    if getattr(getattr(document, "anchor", None), "value", None):
        document = None  # its aliases are the same object, and must not change with it
    if all(isinstance(value, dict) for value in (document, old, new)):
        for key in old.keys() - new.keys():
            document.pop(key, None)
        for key, value in new.items():
            if old.get(key) != value:
                document[key] = _changed(document.get(key), old.get(key), value)
        return document
    if all(isinstance(value, list) for value in (document, old, new)):
        old = list(old)
        gone = [index for index, value in enumerate(old) if value not in new][: max(len(old) - len(new), 0)]
        for index in reversed(gone):
            del document[index], old[index]
    if all(isinstance(value, list) for value in (document, old, new)) and len(old) <= len(new):
        for index, value in enumerate(old):
            document[index] = _changed(document[index], value, new[index])
        document.extend(_changed(None, None, value) for value in new[len(old) :])
        return document
    return YAML().load(yaml.safe_dump(new, default_flow_style=None, sort_keys=False, allow_unicode=True))


def _with_lost_comments(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """ruamel.yaml drops the comment lines that follow an entry together with that entry. This puts them back."""
    before, after = ([line.strip() for line in lines] for lines in (old, new))
    lost = Counter(line for line in before if line.startswith("#")) - Counter(after)
    lines: list[str] = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        for index in range(start, end) if change != "equal" else ():
            if lost[before[index]] > 0:
                lost[before[index]] -= 1
                lines.append(old[index])
        lines += new[new_start:new_end]
    return lines


def as_edit_of(original: Path, content: Section) -> str:
    """`content` in the words of the file that it was made from, with its comments and its line ends."""
    editor, text, stored = YAML(), io.StringIO(), read_small_file(original)
    editor.preserve_quotes, editor.width = True, 120
    earlier = parse_yaml(stored, type(content), original)
    old = stored.decode(json.detect_encoding(stored))  # YAML allows the same encodings
    editor.dump(_changed(editor.load(old.replace("\r\n", "\n")), _fields(earlier), _fields(content)), text)
    lines = _with_lost_comments(re.split(r"\r?\n", old), text.getvalue().split("\n"))
    return ("\r\n" if "\r\n" in old else "\n").join(lines)


def back_up(*paths: Path) -> list[Path]:
    """Copies those that exist to NAME.old1.yaml, NAME.old2.yaml or so: the first number that is free for all."""
    for number in itertools.count(1):
        backups = [path.with_stem(f"{path.stem}.old{number}") for path in paths]
        if not any(backup.exists() for backup in backups):
            break
    return [Path(shutil.copy2(path, backup)) for path, backup in zip(paths, backups, strict=True) if path.exists()]


def write_yaml(path: Path, content: Section, original: Path | None = None) -> Path | None:
    """Returns the copy that it keeps of an earlier file."""
    with replacing(path) as scratch:
        scratch.write_bytes((as_edit_of(original, content) if original else as_yaml(content)).encode())
        return next(iter(back_up(path)), None)
