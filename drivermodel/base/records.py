"""Records: the plain data in users' files, checked with one message that names the place."""

import re
import tomllib
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from drivermodel.base.errors import InputError, suggest
from drivermodel.base.files import PathLike
from drivermodel.base.text import read_text

MAX_TOML_MEGABYTES = 1


class Record(BaseModel):
    """A table in a file. Unknown keys, wrong types and non-finite numbers are refused."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True
    )


R = TypeVar("R", bound=Record)


def parse_record(kind: type[R], data: object, source: PathLike) -> R:
    """``data`` as a record of that kind; ``source`` names the file in the error."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the better news.
        fault = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"]).lstrip(".")
    if fault["type"] == "extra_forbidden":
        advice = suggest(str(fault["loc"][-1]), _keys_at(kind, fault["loc"][:-1]))
        raise InputError(f'{source}: unknown key "{place}"; {advice}')
    if fault["type"] == "missing":
        raise InputError(f'{source}: "{place}" is missing')
    reason = "should be a table" if fault["type"] == "model_type" else fault["msg"]
    reason = re.sub(r"^(Input|Value error,) ", "", reason)
    raise InputError(f"{source}: {place or 'its content'}: {reason} (found {fault['input']!r:.60})")


def _keys_at(annotation: Any, place: tuple[int | str, ...]) -> list[str]:
    """The keys that the record at ``place`` may have."""
    if not (isinstance(annotation, type) and issubclass(annotation, Record)):
        return [key for inner in get_args(annotation) for key in _keys_at(inner, place)]
    fields = annotation.model_fields
    for depth, key in enumerate(place):
        if key in fields:
            return _keys_at(fields[str(key)].annotation, place[depth + 1 :])
    return list(fields)


def require_known_version(source: PathLike, version: object, newest: int) -> None:
    """Refuse a file that a later release wrote, before its unknown keys are blamed."""
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{source} has format version {version}, newer than the version {newest} "
            "that this release reads; upgrade drivermodel"
        )


def read_toml(path: PathLike) -> dict[str, Any]:
    """The tables of a variable file or a study file."""
    try:
        return tomllib.loads(read_text(path, MAX_TOML_MEGABYTES))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        escape = "hex value" in str(error) or "\\" in str(error)
        advice = "; write a Windows path with / or in single quotes" if escape else ""
        raise InputError(f"{path} is not valid TOML: {error}{advice}") from None
