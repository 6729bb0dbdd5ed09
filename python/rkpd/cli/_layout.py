"""Works out a text table's delimiter, decimal mark and header from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

SAMPLE_LINES = 1000

_NUMBER = re.compile(r"[-+\u2212]?(\d+([.,'\u00a0\u202f]\d{3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_MISSING = re.compile(r"[-+]?(nan|inf|infinity)|n/?a|null|none|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+)")
_COMMENT = re.compile(r"#(\s|$)")


@dataclass(frozen=True)
class Format:
    """What the user has said about the text. None leaves a choice to the file's own evidence."""

    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip_lines: int = 0
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Layout:
    delimiter: str  # A space stands for any run of spaces and tabs.
    decimal: str | None  # None if no cell of the sample shows it.
    decimal_is_given: bool  # If so, 1,234 and 1.234 are not ambiguous.
    names: list[str]  # One for each column; empty where it has none.
    start: int  # How many lines come before the first row.
    titles: list[int]  # The numbers of the lines of text above the header.
    sample: list[list[str]]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def split(line: str, delimiter: str) -> list[str]:
    line = " ".join(line.split()) if delimiter == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def numeric_columns(rows: list[list[str]]) -> list[int]:
    """The columns where numbers are not outnumbered by words, so that a bad cell changes nothing."""
    counts = [(sum(map(is_number, cells)), sum(map(is_word, cells))) for cells in zip(*rows, strict=True)]
    return [column for column, (numbers, words) in enumerate(counts) if numbers >= max(words, 1)]


def find_layout(lines: list[str], given: Format) -> Layout:
    """`lines` are the first lines after the skipped ones."""
    numbered = list(enumerate(lines, given.skip_lines + 1))
    content = {number: line for number, line in numbered if line.strip() and not _COMMENT.match(line)}
    delimiter = given.delimiter or _find_delimiter(list(content.values()))
    rows = {number: cells for number, line in content.items() if any(cells := split(line, delimiter))}
    sample = _usual_rows(list(rows.values()))
    if not sample:
        raise ValueError("it has no rows of numbers")
    width, numeric = len(sample[0]), numeric_columns(sample)

    header = next(iter(rows)) if given.header else None
    points = [n for n, cells in rows.items() if n != header and _is_row(cells, width, numeric, sample)]
    first = points[0]
    if given.header is None:
        # A title such as "Exposure,100" passes for a bad row, so the search goes on to the first sound one.
        sound = next((n for n in points if not any(is_word(rows[n][c]) for c in numeric)), first)
        above = {n: _as_names(rows[n], delimiter, sample) for n in rows if n < sound and n not in points}
        header = _find_header(above, width, numeric)
        if header is None and _may_be_positions(rows[first], sample):
            raise ValueError(f"line {first} could be a header or a point; pass --header or --no-header")

    if header is None:
        # NumPy and gnuplot write the header as a comment.
        comments = [
            line[1:] for n, line in numbered if n < first and _COMMENT.match(line) and line[1:].strip()
        ]
        names = split(comments[-1], delimiter) if comments else []
        names = names if len(names) == width and all(map(is_word, names)) else [""] * width
    else:
        names = _as_names(rows[header], delimiter, sample)
        if len(names) != width:
            raise ValueError(
                f"the header on line {header} has {len(names)} fields, but the rows have {width}"
            )
        sample = _usual_rows([cells for n, cells in rows.items() if n > header]) or sample
    if not given.delimiter and delimiter == "," and not any(names) and _may_be_fractions(sample):
        raise ValueError(
            "its commas could be decimal marks; pass --delimiter ';' if they are, or else --delimiter ','"
        )
    titles = [n for n in rows if n < (header or 0)]
    decimal = given.decimal or _shown_decimal(sample)
    return Layout(delimiter, decimal, bool(given.decimal), names, header or given.skip_lines, titles, sample)


def find_decimal(layout: Layout, chosen: list[list[str]]) -> str:
    """For a sample that shows no decimal mark. `chosen` has cells from all over each chosen column."""
    if shown := _shown_decimal(chosen):
        return shown
    # 1.105 is suspect beside semicolons or in a column with 934. A comma has it refused.
    for cells in (*chosen, *zip(*layout.sample, strict=True)):
        dotted = any("." in cell and _GROUPED.fullmatch(cell) for cell in cells)
        if dotted and (layout.delimiter == ";" or any(re.fullmatch(r"-?\d{1,3}", cell) for cell in cells)):
            return ","
    return "."


def is_word(cell: str) -> bool:
    return bool(cell) and not is_number(cell) and not _MISSING.fullmatch(cell)


def _usual_rows(rows: list[list[str]]) -> list[list[str]]:
    """The rows that hold a number and have the commonest width. Ties go to the later rows."""
    rows = [cells for cells in rows if any(map(is_number, cells))]
    widths = Counter(map(len, reversed(rows))).most_common(1)
    return [cells for cells in rows if len(cells) == widths[0][0]]


def _find_delimiter(lines: list[str]) -> str:
    """The one that yields the most columns of numbers."""
    lines = lines[-100:]
    tables = {delimiter: _usual_rows([split(line, delimiter) for line in lines]) for delimiter in "\t;|, "}
    counts = {
        delimiter: sum(sum(map(is_number, cells)) for cells in tables[delimiter]) for delimiter in tables
    }
    best = max("\t;|,", key=counts.__getitem__)
    # Spaces also occur inside text, so they count only where they leave nothing but numbers, or no rival.
    only_numbers = not any(is_word(cell) for cells in tables[" "] for cell in cells)
    as_good = counts[" "] >= counts[best] + (best != ",") and len(tables[" "]) >= len(tables[best])
    return " " if as_good and (only_numbers or not counts[best]) else best


def _shown_decimal(groups: list[list[str]]) -> str | None:
    """A vote among the cells whose last mark cannot be a thousands separator."""
    clear = [cell for cells in groups for cell in cells if is_number(cell) and not _GROUPED.fullmatch(cell)]
    commas = sum(cell.rfind(",") > cell.rfind(".") for cell in clear)
    dots = sum(cell.rfind(".") > cell.rfind(",") for cell in clear)
    return "," if commas > dots else "." if dots else None


def _is_row(cells: list[str], width: int, numeric: list[int], sample: list[list[str]]) -> bool:
    if cells is sample[-1]:
        return True
    if len(cells) != width:
        return False
    words = sum(is_word(cells[column]) for column in numeric)
    return max(words, 1) <= sum(bool(cells[column]) for column in numeric) - words


def _as_names(cells: list[str], delimiter: str, sample: list[list[str]]) -> list[str]:
    width = len(sample[0])
    if not any(cells[1:]) and len(inner := split(cells[0], delimiter)) >= max(width - 1, 2):
        cells = inner  # A spreadsheet has quoted the whole line.
    if not any(cells[width:]):  # Only the header ends in a delimiter.
        cells = cells[:width]
    if len(cells) == width - 1 and not any(row[-1] for row in sample):  # Only the rows end in a delimiter.
        cells = [*cells, ""]
    elif len(cells) == width - 1 > 1 and all(row[0] == str(i) for i, row in enumerate(sample, 1)):
        cells = ["", *cells]  # R leaves its row numbers unnamed.
    return [cells[0].removeprefix("#") or cells[0], *cells[1:]]


def _find_header(above: dict[int, list[str]], width: int, numeric: list[int]) -> int | None:
    """The line that names the columns of numbers. A second such line right below it is a bad row."""
    named = {n: sum(bool(cells[c]) for c in numeric) for n, cells in above.items() if len(cells) == width}
    fullest = [n for n, count in named.items() if 0 < count == max(named.values())]
    # Failing that, a line of several names is a header of the wrong width.
    misfits = [n for n, cells in above.items() if len(cells) > 1 and all(map(is_word, cells))]
    return max([n for n in fullest if n - 1 not in fullest] or misfits, default=None)


def _may_be_positions(cells: list[str], sample: list[list[str]]) -> bool:
    """pandas names the columns of an array 0, 1, 2. A lone 0 stands out only above fractions."""
    positions = cells[1:] if cells[0] == "" else cells
    fractions = all("." in row[-1] for row in sample[1:])
    stands_out = len(sample) > 1 and (fractions or len(positions) > 1)
    return stands_out and positions == [str(i) for i in range(len(positions))]


def _may_be_fractions(sample: list[list[str]]) -> bool:
    """In 933,07 the zero shows one number, unless the first column is padded with zeros too."""
    if not all(re.fullmatch(r"[-+]?(0|[1-9][\d.]*),\d+", ",".join(cells)) for cells in sample):
        return False
    return any(re.match(r"0\d", cells[1]) and "." not in cells[0] for cells in sample)
