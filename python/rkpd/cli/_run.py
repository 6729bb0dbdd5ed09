"""The steps of the command."""

import sys
from argparse import Namespace
from contextlib import nullcontext

from rkpd._execution import progress
from rkpd.cli._analysis import analyse
from rkpd.cli._layout import Format
from rkpd.cli._read import Selection, read_cloud
from rkpd.cli._summary import as_text, summarise
from rkpd.cli._write import STANDARD_OUTPUT, as_json, check_outputs, write_outputs


def run(options: Namespace) -> None:
    check_outputs(options)
    cloud = read_cloud(
        options.file,
        Selection(options.columns, options.weight_column, options.drop_bad_rows),
        Format(options.delimiter, options.decimal, options.header, options.skip_lines, options.encoding),
    )
    for note in cloud.notes:
        print(f"rkpd: {options.file}: {note}", file=sys.stderr)

    show_progress = sys.stderr.isatty() if options.progress is None else options.progress
    with progress() if show_progress else nullcontext():
        analysis = analyse(cloud, options)
        summary = summarise(analysis)
        write_outputs(analysis, summary)
    text = as_json(summary) if options.json == STANDARD_OUTPUT else as_text(summary)
    encoding = sys.stdout.encoding or "utf-8"  # It may lack a letter of a column's name.
    print(text.encode(encoding, "backslashreplace").decode(encoding))
