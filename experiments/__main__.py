"""Compute the numbers behind the figures, save them, and draw the figures.

The paper's long studies keep their finished runs, so they resume after an interruption.
"""

import argparse
import re
import shutil
import sys
import time
import warnings
from collections.abc import Sequence
from pathlib import Path

import drivermodel as dm
from experiments import Job
from experiments.scripts import GROUPS, Script, all_scripts, select

BAD_INPUT, INTERRUPTED = 2, 130


def parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {script!s:<26}{script.title}" for script in all_scripts())
    parser = argparse.ArgumentParser(
        prog="python -m experiments",
        description=__doc__,
        epilog=f"scripts:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"{', '.join(GROUPS)} or a script (default: all)")
    add("--quick", action="store_true", help="make the same files from fewer seeds and epochs")
    add("--out", type=Path, metavar="DIR", help="default: figures, or figures-quick with --quick")
    add("--format", default="png", metavar="png|pdf|svg", help="file format of the figures")
    add("--lang", default="en", metavar="en|zh", help="language of the figures")
    add("--width", type=float, metavar="MM", help="width in print; one column is about 85")
    add("--font", metavar="NAME|FILE", help="font of all text in the figures")
    add("--grey", action="store_true", help="draw the figures without colour")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--fresh", action="store_true", help="discard the finished runs of the studies first")
    add("--redraw", action="store_true", help="compute nothing: draw saved or committed numbers")
    return parser


def run(options: argparse.Namespace) -> int:
    scripts, status = select(options.names), 0
    out = options.out or Path("figures-quick" if options.quick else "figures")
    if options.format not in dm.plots.FORMATS:
        raise dm.InputError(f"the figure format must be one of {', '.join(dm.plots.FORMATS)}")
    with dm.plots.style(options.lang, width=options.width, font=options.font, grey=options.grey):
        for work in {_work(script, out) for script in scripts if options.fresh}:
            if work.exists():
                shutil.rmtree(work)
        for script in scripts:
            try:
                how = (recall if options.redraw else compute)(script, out, options.quick)
                print(f"{script}: {how}", *draw(script, out, options.format), sep="\n  ")
            except dm.InputError as error:  # one script's missing extra need not stop the others
                _complain("error", error)
                status = BAD_INPUT
    return status


def compute(script: Script, out: Path, quick: bool) -> str:
    from experiments.saved import Saved

    dm.write_files(out / ".work", {".gitignore": "*\n"})
    resumed = f", resuming the studies in {work}" if (work := _work(script, out)).exists() else ""
    print(f"{script}: computing{resumed}", file=sys.stderr)
    started = time.perf_counter()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the net .* is unreliable")  # many are meant to be poor
        numbers = script.module.compute(Job(quick, work))
    Saved(numbers, quick).write(script, out)
    return f"computed in {time.perf_counter() - started:.1f} s"


def recall(script: Script, out: Path, quick: bool) -> str:
    """Settle for the numbers in ``out``, or else for a copy of the committed ones."""
    from experiments.saved import COMMITTED, Saved, record_path

    source = out if quick or record_path(script, out).exists() else COMMITTED
    saved = Saved.read(script, source)
    if saved.quick != quick:
        advice = "quick run; add --quick" if saved.quick else "full run; drop --quick"
        raise dm.InputError(f"the numbers of {script} in {source} are from a {advice}")
    if source != out:
        saved.write(script, out)
    return f"drew the numbers saved in {source / script.group}"


def draw(script: Script, out: Path, format: str) -> list[Path]:
    from experiments.saved import Saved

    figures = script.module.draw(Saved.read(script, out).numbers).items()
    files = {f"{name}.{format}": dm.plots.render(figure, format) for name, figure in figures}
    return dm.write_files(out / script.group, files)


def _work(script: Script, out: Path) -> Path:
    return out / ".work" / script.group


def _complain(kind: str, message: object) -> None:
    """A keyword that the library names is an option here."""
    print(f"{kind}:", re.sub(r"`(\w+)=`", r"--\1", str(message)), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    try:
        return run(parser().parse_intermixed_args(arguments))
    except (dm.InputError, OSError) as error:
        _complain("error", error)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("interrupted; without --fresh, the next run resumes its studies", file=sys.stderr)
        return INTERRUPTED


if __name__ == "__main__":
    warnings.showwarning = lambda message, *_, **__: _complain("warning", message)
    sys.exit(main())
