"""The config's values, given the types that the schema asks for and checked against it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from scancore.support.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class ConfigError(InputError):
    """A mistake at `place`, the keys that lead to it. They tell which file holds it."""

    def __init__(self, problem: str, *place: str) -> None:
        super().__init__(f"{'.'.join(place)}: {problem}" if place else problem)
        self.place = place


@contextmanager
def mistakes_at(*place: str) -> Iterator[None]:
    try:
        yield
    except ConfigError:
        raise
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
    if "array" in types and (isinstance(value, list) or (types == "array" and value is not None)):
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
        problem = f"{error.instance!r} is unknown; {advice(str(error.instance), error.schema['enum'])}"
    elif error.validator == "required":
        problem = error.message
    else:
        problem = f"expected {error.schema['description']}, not {error.instance!r}"
    return ConfigError(problem, *place)
