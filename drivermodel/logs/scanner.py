"""The compiled pass over delimited text.

It parses plain numbers in the wanted columns, counts every row's cells, and flags the rows that
need a closer look. ``pandas.read_csv`` with ``usecols`` does neither of the last two, so it
takes a shifted row or a line of totals for data.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.kernel import inline, kernel, subkernel
from drivermodel.logs.cells import GAPS
from drivermodel.logs.intrinsics import LANES, bytes_before, fused

Bytes = NDArray[np.uint8]

BLANK, PLAIN, ODD = range(3)

_TAB, _LF, _CR, _SPACE, _QUOTE, _HASH, _PLUS, _MINUS, _POINT, _ZERO, _E = b'\t\n\r "#+-.0e'
_LOWER_CASE = 0x20
_LONGEST_QUOTE = 10_000
_FIRST_ROWS = 4096
_BURST = 1 << 17  # values
_TENS = np.array([float(10**power) for power in range(23)])  # those that a float holds exactly
_GAP_CODES = np.array(
    [int.from_bytes(bytes(c | _LOWER_CASE for c in gap.encode())) for gap in GAPS if len(gap) < 8]
)


class Rows(NamedTuple):
    """Row ``i`` is ``data[bounds[i]:bounds[i + 1]]``; ``values[k, i]`` is its k-th wanted cell."""

    bounds: Ints
    widths: Ints
    states: Bytes
    values: Floats


def scan(
    data: bytes, start: int, separator: str, decimal: str, worded: list[bool], wanted: list[int]
) -> Rows:
    """Every row from byte ``start`` on. ``worded`` says for each column if text is usual there."""
    text, words = np.frombuffer(data, np.uint8), np.array(worded, np.uint8)
    slots = np.full(len(worded), -1, np.int64)
    slots[wanted] = range(len(wanted))
    burst = _BURST // max(len(wanted), 1) + 1
    rows, count = _room_for(_FIRST_ROWS, len(wanted)), 0
    rows.bounds[0] = start
    while (done := int(rows.bounds[count])) < len(data):
        if count == len(rows.states):  # expect the rest to be like the rows so far, within reason
            expected = min(count * (len(data) - start) // (done - start), 256 * count)
            rows = _moved(rows, _room_for(expected * 5 // 4, len(wanted)))
        stop = min(count + burst, len(rows.states))
        count = _fill_rows(text, ord(separator), ord(decimal), words, slots, count, stop, *rows)
    bounds, widths, states, values = rows
    return Rows(bounds[: count + 1], widths[:count], states[:count], values[:, :count])


def _room_for(rows: int, columns: int) -> Rows:
    bounds, widths = np.empty(rows + 1, np.int64), np.empty(rows, np.int64)
    return Rows(bounds, widths, np.empty(rows, np.uint8), np.empty((columns, rows)))


def _moved(rows: Rows, room: Rows) -> Rows:
    for old, new in zip(rows, room, strict=True):
        new[..., : old.shape[-1]] = old  # type: ignore[index, attr-defined]
    return room


def row_bounds(data: bytes, separator: str) -> list[int]:
    """Where each row starts, and where the last one ends. A quoted line break ends none."""
    return scan(data, 0, separator, ".", [], []).bounds.tolist()  # type: ignore[no-any-return]


@kernel
def _fill_rows(
    text: Bytes,
    separator: int,
    decimal: int,
    worded: Bytes,
    slots: Ints,
    row: int,
    stop: int,
    bounds: Ints,
    widths: Ints,
    states: Bytes,
    values: Floats,
) -> int:
    at = bounds[row]
    while row < stop and at < len(text):
        column, state, more = 0, BLANK, True
        for slot in range(len(values)):
            values[slot, row] = math.nan
        while more:
            if state != BLANK and separator != _SPACE:
                at, column = _skip_unwanted(text, at, separator, column, slots)
            first, last, at = _next_cell(text, at, separator)
            more = _byte(text, at) != _LF and _byte(text, at) != _CR
            at += 2 if _byte(text, at) == _CR and _byte(text, at + 1) == _LF else 1
            if first < last and column >= len(slots):
                state = ODD
            elif first < last:
                if state == BLANK:
                    usual = _byte(text, first) != _HASH if worded[column] else _leads(text, first)
                    state = PLAIN if usual or _is_gap(text, first, last) else ODD
                if slots[column] >= 0:
                    value = _number(text, first, last, decimal)
                    values[slots[column], row] = value
                    if math.isnan(value) and not _is_gap(text, first, last):
                        state = ODD
            column += more or separator != _SPACE or first < last  # spaces may trail a row
        bounds[row + 1], widths[row], states[row] = min(at, len(text)), column, state
        row += 1
    return row


@inline
def _byte(text: Bytes, at: int) -> int:
    """The text ends as a line does. An unsigned index spares the check for a negative one."""
    return text[np.uint64(at)] if at < len(text) else _LF


@inline
def _ends_cell(byte: int, separator: int) -> bool:
    return (
        (byte == separator) | (byte == _LF) | (byte == _CR) | (byte == _TAB and separator == _SPACE)
    )


@inline
def _pads(byte: int, separator: int) -> bool:
    return byte == _SPACE or (byte == _TAB and separator != _TAB)


@inline
def _skip_unwanted(
    text: Bytes, at: int, separator: int, column: int, slots: Ints
) -> tuple[int, int]:
    """Pass over cells that need only be counted, up to one that is quoted, long or the last."""
    while column < len(slots) and slots[np.uint64(column)] < 0 and at + LANES <= len(text):
        end = at + bytes_before(text, at, (separator, _QUOTE, _LF, _CR))
        if _byte(text, end) != separator:
            break
        at, column = end + 1, column + 1
    return at, column


@inline
def _next_cell(text: Bytes, at: int, separator: int) -> tuple[int, int, int]:
    """Where a cell's content starts and stops, and where the byte that ends the cell is."""
    while _pads(_byte(text, at), separator):
        at += 1
    first = last = at
    if _byte(text, at) == _QUOTE:
        last, at = _closing_quote(text, at, separator)
    if at > first:
        first += 1
        while first < last and _byte(text, first) == _SPACE:
            first += 1
    else:
        last = at = _end_of_cell(text, at, separator)
    while last > first and _pads(_byte(text, last - 1), separator):
        last -= 1
    return first, last, at


@inline
def _end_of_cell(text: Bytes, at: int, separator: int) -> int:
    """Looks at many bytes at once, until the text has too few left."""
    also = _TAB if separator == _SPACE else separator
    while at + LANES <= len(text):
        skipped = bytes_before(text, at, (separator, also, _LF, _CR))
        at += skipped
        if skipped < LANES:
            return at
    while not _ends_cell(_byte(text, at), separator):
        at += 1
    return at


@subkernel
def _closing_quote(text: Bytes, opening: int, separator: int) -> tuple[int, int]:
    """The closing quote and the end of its cell. A quote that closes no cell is plain text."""
    at = opening + 1
    while at < min(len(text), opening + _LONGEST_QUOTE):
        if _byte(text, at) == _QUOTE:
            at += 1
            if _byte(text, at) != _QUOTE:
                end = at
                while _byte(text, end) == _SPACE and separator != _SPACE:
                    end += 1
                if _ends_cell(_byte(text, end), separator):
                    return at - 1, end
                break
        at += 1
    return opening, opening


@inline
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@inline
def _is_sign(byte: int) -> bool:
    return (byte == _PLUS) | (byte == _MINUS)


@inline
def _leads(text: Bytes, at: int) -> bool:
    """Whether a cell starts as a number or a time does."""
    at += _is_sign(_byte(text, at))
    return _is_digit(_byte(text, at + (_byte(text, at) == _POINT)))


@inline
def _is_gap(text: Bytes, first: int, last: int) -> bool:
    code = 0
    for at in range(first, min(last, first + 8)):
        code = code << 8 | _byte(text, at) | _LOWER_CASE
    found = False
    for k in range(len(_GAP_CODES)):
        found |= _GAP_CODES[k] == code
    return found


@inline
def _number(text: Bytes, at: int, last: int, decimal: int) -> float:
    """The value of a cell such as ``-1.5e3``, or NaN."""
    sign = -1.0 if _byte(text, at) == _MINUS else 1.0
    at += _is_sign(_byte(text, at))
    digits = power = 0
    seen = fraction = False
    while at < last:
        byte = _byte(text, at)
        if _is_digit(byte):
            seen = True
            if digits < 9 * 10**17:
                digits = 10 * digits + (byte - _ZERO)
                power -= fraction
            else:
                power += not fraction
        elif byte == decimal and not fraction:
            fraction = True
        else:
            break
        at += 1
    if at + 1 < last and _byte(text, at) | _LOWER_CASE == _E:
        direction = -1 if _byte(text, at + 1) == _MINUS else 1
        at += 1 + _is_sign(_byte(text, at + 1))
        exponent, seen = 0, seen and at < last
        while at < last and _is_digit(_byte(text, at)) and exponent < 100:
            exponent = 10 * exponent + (_byte(text, at) - _ZERO)
            at += 1
        power += direction * exponent
    return sign * _scaled(digits, power) if seen and at == last and abs(power) < 280 else math.nan


@inline
def _scaled(digits: int, power: int) -> float:
    """``digits * 10**power``, carried in two floats so that it is rounded only once."""
    high = float(digits)
    low = float(digits - int(high))
    if low == 0 and -len(_TENS) < power <= 0:
        return high / _TENS[-power]  # type: ignore[no-any-return]
    while power:
        step = min(abs(power), len(_TENS) - 1)
        ten = _TENS[step]
        if power < 0:
            result = high / ten
            low = (fused(-result, ten, high) + low) / ten
        else:
            result = high * ten
            low = fused(high, ten, -result) + low * ten
        high = result
        power += step if power < 0 else -step
    return high + low
