"""The config files and --config, read again so that every value is the text that the user typed.

Snakemake reads them as YAML 1.1, which makes 5349 of 012345 and lets a repeated key win. Here a value becomes
a number or a flag only where the schema asks for one.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from jsonschema import Draft202012Validator, ValidationError

from scancore.support.errors import InputError
from scancore.support.source_digest import PACKAGE

COMMAND_LINE = "--config"
# An entry that names another source or kind shares nothing with the one that it overrides.
_KINDS = {"catalogue": ("path", "url", "generator"), "kernels": ("python", "command", "variant")}
_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Layer(NamedTuple):
    name: str
    values: Mapping[str, Any]


class _TextLoader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise InputError(
                        f"the key {key.value!r} is given twice, again on line {key.start_mark.line + 1}"
                    )
                seen.add(key.value)
                key.tag = self.DEFAULT_SCALAR_TAG
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        return super().construct_object(node, deep=True)  # which refuses a value that holds itself


for _kind in ("int", "float", "bool", "timestamp"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)


def workflow_home() -> Path:
    """The Snakefile's folder: inside an installed package, or at the top of a checkout."""
    return PACKAGE / "experiment" if (PACKAGE / "experiment/Snakefile").exists() else PACKAGE.parents[1]


def read_file(path: Path) -> Layer:
    """As in Snakemake, a file is JSON if it parses as JSON, and a template if it says so."""
    name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    try:
        text = path.read_text("utf-8")
        try:
            values = json.loads(text, parse_int=str, parse_float=str, object_pairs_hook=_without_repeats)
        except ValueError:
            values = yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        cause = ", ".join(filter(None, (error.context, error.problem)))
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{name} is not YAML: {line}{cause}") from None
    except (yaml.YAMLError, UnicodeDecodeError) as error:
        raise InputError(f"{name} is not YAML in UTF-8: {' '.join(str(error).split())}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{name} holds no keys; write one for each line, such as `datasets: [mine]`")
    if "__use_yte__" in values:
        values = _from_template(text, name)
    return Layer(name, values)


def read_arguments(arguments: Iterable[str]) -> list[Layer]:
    """A layer for each KEY=VALUE. Two may fill one mapping, but not give the same key."""
    layers, places = [], set[tuple[str, ...]]()
    for argument in arguments:
        key, _, text = argument.partition("=")
        try:
            layers.append(Layer(COMMAND_LINE, {key: _argument_value(text.strip("'\""))}))
        except InputError as error:
            raise InputError(f"{COMMAND_LINE}: {key}: {error}") from None
        for place in _places(layers[-1].values):
            if place in places:
                raise InputError(f"{COMMAND_LINE}: the key {'.'.join(place)!r} is given twice")
            places.add(place)
    return layers


def merged(layers: Iterable[Layer]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for layer in layers:
        values = _overlay(values, layer.values, ())
    return values


@contextmanager
def naming_the_source(layers: Sequence[Layer]) -> Iterator[None]:
    """Tell a mistake with the name of the last layer among those that come nearest to its place."""

    def depth(layer: Layer) -> int:
        value: Any = layer.values
        for level, key in enumerate(place):
            if not isinstance(value, Mapping) or key not in value:
                return level
            value = value[key]
        return len(place)

    try:
        yield
    except ConfigError as error:
        place = error.place
        nearest = max(reversed(layers), key=depth)
        raise InputError(f"{nearest.name}: {error}" if depth(nearest) or not place else str(error)) from None


def _from_template(text: str, name: str) -> Any:
    import yte
    from yte.exceptions import YteError

    try:
        return yte.process_yaml(text, require_use_yte=True)
    except YteError as error:
        raise InputError(f"{name}: {' '.join(str(error).split())}") from None


def _argument_value(text: str) -> Any:
    """A single word stays whole, since YAML would cut it at ` #`."""
    with suppress(yaml.YAMLError):
        if isinstance(value := yaml.load(text, _TextLoader), list | dict):
            return _with_nulls(value)
    return None if text in ("", "~", "null", "None") else text


def _with_nulls(value: Any) -> Any:
    """Snakemake's Python interface hands mappings on as their repr."""
    if isinstance(value, dict):
        return {key: None if item == "None" else _with_nulls(item) for key, item in value.items()}
    return value


def _places(value: Any, above: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    if not isinstance(value, Mapping):
        return [above]
    return [place for key, item in value.items() for place in _places(item, (*above, key))]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InputError(f"the key {key!r} is given twice")
    return dict(pairs)


def _overlay(old: Any, new: Any, place: tuple[str, ...]) -> Any:
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return new
    if len(place) == 2 and any(
        kind in new and (kind not in old or (kind == "generator" and old[kind] != new[kind]))
        for kind in _KINDS.get(place[0], ())
    ):
        return new
    return {**old, **{key: _overlay(old.get(key), item, (*place, key)) for key, item in new.items()}}


class ConfigError(InputError):
    """A mistake at `place`, the keys that lead to it. They tell which file holds it."""

    def __init__(self, problem: str, *place: str) -> None:
        super().__init__(f"{'.'.join(place)}: {problem}" if place else problem)
        self.place = place


@contextmanager
def mistakes_at(*place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ConfigError(str(error), *place) from None


def checked(given: Mapping[str, Any], schema_file: Path) -> dict[str, Any]:
    schema = yaml.safe_load(schema_file.read_bytes())
    values: dict[str, Any] = _as_meant(given, schema)
    if error := next(Draft202012Validator(schema).iter_errors(values), None):
        raise _explained(error)
    return values


def advice(wrong: str, choices: Iterable[str]) -> str:
    close = get_close_matches(wrong.lower(), list(choices), 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"


def _as_meant(value: Any, schema: Mapping[str, Any]) -> Any:
    """Text becomes a number or a flag where one is expected, and one item stands for a list."""
    types = schema.get("type", [])
    if "object" in types and isinstance(value, Mapping):
        known, others = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {str(key): _as_meant(item, known.get(key, others)) for key, item in value.items()}
    if "array" in types and (isinstance(value, list) or (types == "array" and _may_be_item(value, schema))):
        items = [_as_meant(item, schema["items"]) for item in (value if isinstance(value, list) else [value])]
        may_repeat = schema.get("uniqueItems") is False
        return [item for index, item in enumerate(items) if may_repeat or item not in items[:index]]
    if isinstance(value, str) and ("integer" in types or ("number" in types and "string" not in types)):
        value = _number(value)
    if isinstance(value, str) and "boolean" in types:
        return _FLAGS.get(value.lower(), value)
    if isinstance(value, float) and "integer" in types and value.is_integer():
        return int(Decimal(str(value)))
    if type(value) is int and "string" in types and "integer" not in types:
        return str(value)
    return value


def _may_be_item(value: Any, schema: Mapping[str, Any]) -> bool:
    return value is not None or "null" in schema["items"].get("type", [])


def _number(text: str) -> int | float | str:
    """A leading zero does not make it octal."""
    if re.fullmatch(r"[-+]?\d{1,99}(_\d+)*", text, re.ASCII):
        return int(text)
    if re.fullmatch(r"0x[0-9a-fA-F]+|0b[01]+", text):
        return int(text, 0)
    return float(text) if len(text) < 100 and _NUMBER.fullmatch(text) else text


def _explained(error: ValidationError) -> ConfigError:
    place = [step for step in error.absolute_path if isinstance(step, str)]
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in error.instance if key not in known)
        mistake = ConfigError(f"unknown key {key!r}; {advice(key, known)}", *place)
        mistake.place += (key,)
        return mistake
    if error.validator == "enum":
        choices = list(filter(None, error.schema["enum"]))
        problem = f"{error.instance!r} is unknown; {advice(str(error.instance), choices)}"
    elif error.validator == "required":
        problem = error.message
    elif error.schema.get("writeOnly"):
        problem = f"expected {error.schema['description']}"
    else:
        problem = f"expected {error.schema['description']}, not {error.instance!r}"
    return ConfigError(problem, *place)
