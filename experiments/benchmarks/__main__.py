"""Time every feature beside its peers, and write the table and the chart of the results."""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from experiments.benchmarks import report

GROUPS = (
    "descent", "marquardt", "inference", "fitting", "rules", "learning", "exports", "logs",
    "commands", "study",
)  # fmt: skip
_AVX2_FEATURES = "avx avx2 fma bmi bmi2 sse sse2 sse3 ssse3 sse4.1 sse4.2 popcnt 64bit"
_AVX2_ONLY = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": ",".join(f"+{feature}" for feature in _AVX2_FEATURES.split()),
    "OPENBLAS_CORETYPE": "Haswell",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}")
    parser.add_argument("--avx2", action="store_true", help="keep us and the peers from AVX-512")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: update the manual")
    parser.add_argument("--tables", type=Path, metavar="DIR", help="public tables to learn from")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no group {', '.join(unknown)}; choose from {', '.join(GROUPS)}")
    if options.avx2:
        os.environ.update(_AVX2_ONLY)  # the libraries read these as they load

    root = Path(__file__).parents[2]
    folder = options.out or root / "figures" / "benchmarks"
    page = folder / "results.md" if options.out else root / "docs" / "performance.md"
    for group in options.groups or GROUPS:
        # A process of its own, so that no library keeps threads or memory from an earlier group.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(report.measure, group, folder, options.tables).result()
    print("wrote", *report.publish(GROUPS, folder, page, headlines_only=not options.out))


if __name__ == "__main__":
    main()
