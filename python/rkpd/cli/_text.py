"""Reads the numbers of a text table with pyarrow, keeping track of each row's line."""

import csv
import re
from collections import Counter
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import webencodings
from numpy.typing import NDArray

from rkpd._arguments import Array
from rkpd.cli._columns import label
from rkpd.cli._layout import SAMPLE_LINES, Layout, find_decimal, is_number, is_word, numeric_columns, split

type Lines = NDArray[np.int64]

_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_SEPARATOR = "[,'\u00a0\u202f]"  # Between thousands.
_NUMBER = rf"^[-+]?((\d+|[1-9]\d?\d?({_SEPARATOR}\d\d\d)+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$"
_AMBIGUOUS = r"^[-+]?\d+,\d+$"
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|mean|average|avg|median|sd|std|stdev|min(imum)?|max(imum)?)\W*", re.IGNORECASE
)
_SUMMARY_ROWS = 12  # How far from either end of the table summaries are sought.
_END_BYTES = 2**14  # Enough for that many rows of a wide table.


def read_text(path: Path, encoding: str) -> bytes:
    """The file as UTF-8, with one newline between lines."""
    if webencodings.lookup(encoding) is None:
        raise ValueError(f"the encoding {encoding!r} is unknown; give one such as utf-8, cp1252 or shift_jis")
    raw = path.read_bytes()
    if codec := _CODECS.get(path.suffix.lower()):
        try:
            raw = pa.input_stream(pa.py_buffer(raw), codec).read()
        except OSError as error:
            raise ValueError(f"it is not a whole {codec} file: {error}") from None
    # A byte order mark overrides the encoding. Bytes that it cannot explain matter only inside a number.
    text: bytes = webencodings.decode(raw, encoding, errors="replace")[0].encode()
    if b"\0" in text:
        raise ValueError(
            f"it is not text in {encoding}; pass --encoding (such as utf-16le), or save it as CSV or .npy"
        )
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


class TextRows:
    """The chosen columns of every row. `values` is not finite where a row is bad; `describe` says why."""

    def __init__(self, text: bytes, layout: Layout, columns: list[int]) -> None:
        self._layout, self._columns = layout, columns
        self._body = _body(text, layout)
        cells, misshapen = _parse(self._body, layout, columns)
        self._decimal = layout.decimal or find_decimal(
            layout, list(map(_with_and_without_dots, cells.columns))
        )

        self._line_count = self._body.count(b"\n")
        lines = _first_lines(self._body, self._line_count, layout, cells.num_rows + len(misshapen))
        values = np.full((len(lines), len(columns)), np.nan)
        well_formed = np.delete(np.arange(len(lines)), misshapen) if misshapen else slice(None)
        for axis, column in enumerate(cells.columns):
            values[well_formed, axis] = _numbers(column, self._decimal, layout.decimal_is_given)

        void = np.isnan(values[:, 0])
        if void.any():
            void[void] = self._are_void(lines[void])
            values, lines = values[~void], lines[~void]
        self.values: Array = values
        self.lines: Lines = lines
        self._summaries = self._find_summaries()
        self.values[list(self._summaries)] = np.nan

    def describe(self, row: int) -> str:
        cells, names = self._cells(self.lines[row]), self._layout.names
        if len(cells) != len(names):
            return f"it has {len(cells)} field{'s' * (len(cells) != 1)} where other rows have {len(names)}"
        if row in self._summaries:
            return f"it is labelled {self._summaries[row][:40]!r}, like a summary of the other rows"
        column = self._columns[np.isfinite(self.values[row]).argmin()]
        cell = cells[column]
        if not cell:
            return f"{label(names, column)} is empty"
        unclear = is_number(cell) and cell.isascii() and ("." if self._decimal == "," else ",") in cell
        hint = " (pass --decimal to name the decimal mark)" if unclear else ""
        return f"{label(names, column)} is {cell[:40]!r}, not a finite number{hint}"

    def _find_summaries(self) -> dict[int, str]:
        """Rows at the ends with a label of their own: any word in a numbered first column, or "Total"."""
        every = range(len(self.lines))
        ends = {*every[:_SUMMARY_ROWS], *every[-_SUMMARY_ROWS:]}
        rows = {row: self._cells(self.lines[row]) for row in ends if np.isfinite(self.values[row]).all()}
        numbered = 0 in numeric_columns(self._layout.sample)
        seen = Counter(cell for cells in rows.values() for cell in cells)
        return {
            row: cell
            for row, cells in rows.items()
            for column, cell in enumerate(cells)
            if seen[cell] == 1
            and (_SUMMARY.fullmatch(cell) or (numbered and column == 0 and _is_label(cell)))
        }

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        """Where each line of the body starts, and where the last one ends."""
        return np.flatnonzero(np.frombuffer(b"\n" + self._body, np.uint8) == ord("\n"))

    @cached_property
    def _end_lines(self) -> dict[int, bytes]:
        """The whole lines near either end, which spare a clean file the search for `_starts`."""
        head, tail = self._body[:_END_BYTES].split(b"\n")[:-1], self._body[-_END_BYTES:].split(b"\n")[1:-1]
        return dict(enumerate(head)) | dict(enumerate(tail, self._line_count - len(tail)))

    def _cells(self, line: int) -> list[str]:
        index = line - self._layout.start - 1
        if (text := self._end_lines.get(index)) is None:
            text = self._body[self._starts[index] : self._starts[index + 1] - 1]
        return split(text.decode(), self._layout.delimiter)

    def _are_void(self, lines: Lines) -> NDArray[np.bool_]:
        # Some programs save an empty line after every row, so those are found all at once.
        void: NDArray[np.bool_] = np.diff(self._starts)[lines - self._layout.start - 1] == 1
        void[~void] = [self._is_void(line) for line in lines[~void]]
        return void

    def _is_void(self, line: int) -> bool:
        cells = self._cells(line)
        # A full row that starts with # may hold a spreadsheet's error code, so it is no comment.
        return not any(cells) or (cells[0].startswith("#") and len(cells) != len(self._layout.names))


def _is_label(cell: str) -> bool:
    """With a digit, as in 12b, it is an identifier."""
    return is_word(cell) and not any(map(str.isdigit, cell))


def _body(text: bytes, layout: Layout) -> bytes:
    """The lines below the header, with comments emptied so that the others keep their numbers."""
    body = text.split(b"\n", layout.start)[-1].rstrip(b"\n")
    if b"#" in body:
        body = re.sub(rb"\n#(?=\s|$)[^\n]*", b"\n", b"\n" + body)[1:]
    if layout.delimiter == " ":
        body = _single_spaced(body)
    elif b'"' in body:  # pyarrow takes a quote after a space for text.
        body = body.replace(f'{layout.delimiter} "'.encode(), f'{layout.delimiter}"'.encode())
    return body + b"\n"


def _single_spaced(body: bytes) -> bytes:
    """One space between the fields of a line, and none at its ends."""
    codes = np.frombuffer(b"\n" + body.replace(b"\t", b" ") + b"\n", np.uint8)
    for step in (-1, 1):  # Drops the spaces before a space or a line's end, then those after one.
        padding = (codes == ord(" ")) & np.roll(codes <= ord(" "), step)
        codes = codes[~padding] if padding.any() else codes
    return codes[1:-1].tobytes()


def _parse(body: bytes, layout: Layout, columns: list[int]) -> tuple[pa.Table, list[int]]:
    """The cells as text, and the indices of the records left out for their number of fields."""
    misshapen = []

    def leave_out(row: pa.csv.InvalidRow) -> str:
        misshapen.append(row.number - 1)
        return "skip"

    names = [str(column) for column in range(len(layout.names))]
    cells = pa.csv.read_csv(
        pa.py_buffer(body),
        # Only the serial reader knows the number of an invalid row.
        # In one block, a stray quote cannot stop it before `_first_lines` finds the line.
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=min(len(body) + 1, 2**30)),
        pa.csv.ParseOptions(
            delimiter=layout.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=leave_out,
        ),
        pa.csv.ConvertOptions(
            include_columns=[names[column] for column in columns],
            column_types=dict.fromkeys(names, pa.string()),
            check_utf8=False,
            strings_can_be_null=True,
            null_values=[""],
        ),
    )
    return cells, misshapen


def _first_lines(body: bytes, line_count: int, layout: Layout, records: int) -> Lines:
    if line_count == records:
        return np.arange(records) + layout.start + 1
    # Quoted text spans lines. pyarrow would let a stray quote swallow rows, which the strict reader notices.
    reader = csv.reader(body.decode().split("\n")[:-1], delimiter=layout.delimiter, strict=True)
    starts = [layout.start + 1]
    try:
        for _ in reader:
            starts.append(layout.start + 1 + reader.line_num)
    except csv.Error:
        raise ValueError(f"line {starts[-1]} has a quote that is not closed; remove or close it") from None
    return np.array(starts[:-1])


def _with_and_without_dots(cells: pa.ChunkedArray) -> list[str]:
    """Some of each: in a sorted column, the first lines may all lie on one side of a thousand."""
    dotted = pc.match_substring(cells, ".")
    kinds = (cells.filter(kind)[:SAMPLE_LINES] for kind in (dotted, pc.invert(dotted)))
    return [cell.strip() for kind in kinds for cell in kind.to_pylist()]


def _numbers(cells: pa.ChunkedArray, decimal: str, decimal_is_given: bool) -> Array:
    """NaN for each cell that is not a number."""
    if decimal == ",":  # Swaps the two marks.
        for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
            cells = pc.replace_substring(cells, old, new)
    try:
        numbers = pc.ascii_trim_whitespace(cells).cast(pa.float64())
    except pa.ArrowInvalid:
        cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\u2212", "-")
        valid = pc.match_substring_regex(cells, _NUMBER)
        if not decimal_is_given:
            valid = pc.and_not(valid, pc.match_substring_regex(cells, _AMBIGUOUS))
        numbers = pc.if_else(valid, pc.replace_substring_regex(cells, _SEPARATOR, ""), "nan").cast(
            pa.float64()
        )
    if numbers.null_count:
        numbers = numbers.fill_null(np.nan)
    # `to_numpy` would import pandas, which takes longer than reading a million rows.
    return np.concatenate([np.empty(0), *(np.from_dlpack(chunk) for chunk in numbers.chunks)])
