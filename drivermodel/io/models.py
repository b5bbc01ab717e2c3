"""Any model, from whichever kind of file holds it."""

import json
from pathlib import Path
from typing import Any

from drivermodel.base.errors import InputError
from drivermodel.base.files import PathLike, existing_file
from drivermodel.base.model import MODEL_FORMAT, MODEL_VERSION, Model
from drivermodel.base.records import parse_record, require_known_version
from drivermodel.io.fis.reader import read_fis
from drivermodel.io.matlab.generated import read_generated_net
from drivermodel.io.matlab.saved import read_saved_net
from drivermodel.io.model_file import MappingRecord, NetworkRecord
from drivermodel.io.rules_file import RulesRecord
from drivermodel.io.variables import load_variable
from drivermodel.vehicle.presets import PRESETS

MAX_MODEL_MEGABYTES = 100
_KINDS: dict[str, Any] = {"mapping": MappingRecord, "network": NetworkRecord, "rules": RulesRecord}
_NET_READERS = {".m": read_generated_net, ".mat": read_saved_net}


def load(spec: PathLike, *, encoding: str | None = None) -> Model:
    """A model file or the folder that holds one, a .fis file, a variable file, or a preset.

    It also reads a net from MATLAB, saved as ``.mat`` or written by ``genFunction`` as ``.m``.
    ``encoding`` is that of a .fis file, if it is not one of those that are detected.

    >>> load("speed")
    <Variable 'speed', 0 to 180 km/h, 7 terms>
    """
    file = Path(spec)
    if spec in PRESETS or file.suffix.lower() == ".toml" or not (file.suffix or file.exists()):
        return load_variable(spec)
    if file.is_dir():
        return _read_model_file(file / "model.json")
    if file.suffix.lower() == ".fis":
        return read_fis(file, encoding=encoding)
    return _NET_READERS.get(file.suffix.lower(), _read_model_file)(file)


def _read_model_file(path: Path) -> Model:
    data = existing_file(path, MAX_MODEL_MEGABYTES).read_bytes()
    try:
        document = json.loads(data)
        json.dumps(document, ensure_ascii=False).encode()  # an escape can name half a character
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a model file: {error}") from None
    if not isinstance(document, dict) or document.pop("format", None) != MODEL_FORMAT:
        raise InputError(f"{path} is not a drivermodel model file")
    version, kind = document.pop("version", None), document.get("kind")
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged: its format version is {version!r:.60}")
    require_known_version(path, version, MODEL_VERSION)
    if not isinstance(kind, str) or kind not in _KINDS:
        raise InputError(f"{path} is damaged: its kind is {kind!r:.60}, not {' or '.join(_KINDS)}")
    record = parse_record(_KINDS[kind], document, path)
    try:
        model: Model = record.build()
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    return model
