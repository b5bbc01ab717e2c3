"""What the reader and the writer agree on.

A *note* is a comment, ``% drivermodel {JSON}``, with what a section's own lines cannot say:
a unit, or the exact form of what was reworded for other tools. It carries a checksum of those
lines, so that it yields to any later edit of them. A note also marks the file as ours: its Sugeno
rules mean what they mean in Python, where a rule does not count in an output that it leaves out.
"""

import zlib
from collections.abc import Iterable

NOTE = "% drivermodel {"
METHOD_KEYS = {
    "AndMethod": "and_method",
    "OrMethod": "or_method",
    "ImpMethod": "implication",
    "AggMethod": "aggregation",
    "DefuzzMethod": "defuzzifier",
}
# An endless shoulder, which Octave does not take as Inf. It fits single precision too.
FAR = 1e30
#: The terms of each output, in the system that gives a variable's memberships.
MEMBERSHIP_LEVELS = (("no", (0.0,)), ("yes", (1.0,)))


def checksum(lines: Iterable[str]) -> int:
    """A number that changes with the lines, though not with their spacing."""
    return zlib.crc32("".join("".join(lines).split()).encode())
