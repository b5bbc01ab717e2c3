"""A script's numbers on disk: a CSV file for each table, and one JSON file for the rest."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

import drivermodel as dm
from experiments import Numbers
from experiments.scripts import HERE, Script

COMMITTED = HERE.parent / "figures"


@dataclass(frozen=True)
class Saved:
    """Numbers, and whether they come from a quick run."""

    numbers: Numbers
    quick: bool

    def write(self, script: Script, out: Path) -> None:
        tables = {k: v for k, v in self.numbers.items() if isinstance(v, pd.DataFrame)}
        record = {
            "quick": self.quick,
            "tables": list(tables),
            "values": {key: value for key, value in self.numbers.items() if key not in tables},
        }
        files = {
            _table_name(script, key): frame.to_csv(
                index=False, float_format=_seven_digits, lineterminator="\n"
            )
            for key, frame in tables.items()
        }
        text = json.dumps(record, indent=1, ensure_ascii=False, default=lambda x: x.tolist())
        dm.write_files(out / script.group, files | {record_path(script, out).name: text + "\n"})

    @classmethod
    def read(cls, script: Script, out: Path) -> Self:
        path = record_path(script, out)
        try:
            record = json.loads(path.read_bytes())
            tables = {
                key: pd.read_csv(
                    path.with_name(_table_name(script, key)),
                    keep_default_na=False,  # a label such as "None" or "NA" stays text
                    na_values=[""],
                )
                for key in record["tables"]
            }
            return cls(record["values"] | tables, record["quick"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise dm.InputError(
                f"cannot read the numbers of {script} in {path.parent} ({error}); "
                f"compute them with: python -m experiments {script}"
            ) from None


def record_path(script: Script, out: Path) -> Path:
    return out / script.group / f"{script.name}.json"


def _table_name(script: Script, key: str) -> str:
    return f"{script.name}_{key}.csv"


def _seven_digits(value: object) -> str:
    """Rounded, but still written as a float, so that its column is read back as floats."""
    return repr(float(f"{value:.7g}"))
