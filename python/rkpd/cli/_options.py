"""The command's options."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from rkpd import _core
from rkpd._losses import Absolute, Cauchy, Charbonnier, Hampel, Huber, Loss, Squared

# Each method, with the settings that it takes.
METHODS = {
    "robust-kde": ("bandwidth", "kernel", "loss"),
    "kde": ("bandwidth", "kernel"),
    "kernel-distance": ("bandwidth", "kernel", "loss"),
    "dtm": ("mass",),
}
_LOSSES: dict[str, Callable[..., Loss]] = {
    "hampel": Hampel,
    "hampel-quantiles": lambda a=0.5, b=0.9, c=0.95: Hampel(quantiles=(a, b, c)),
    "hampel-knots": lambda a, b, c: Hampel(knots=(a, b, c)),
    "huber": Huber,
    "charbonnier": Charbonnier,
    "cauchy": Cauchy,
    "absolute": Absolute,
    "squared": Squared,
}
_LOSS_FORMS = (
    "hampel, hampel-quantiles[:A,B,C], hampel-knots:A,B,C, huber[:SCALE], charbonnier[:ALPHA,SCALE], "
    "cauchy[:SCALE], absolute or squared"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"rkpd: error: {message} (see rkpd --help)\n")


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="rkpd",
        usage="rkpd FILE [options]",
        description="Find the significant components, loops and voids of a noisy point cloud.",
        epilog="example: rkpd points.csv --columns x,y --plot overview.png",
        suggest_on_error=True,
    )
    parser.add_argument("file", metavar="FILE", type=Path, help="delimited text or .npy, one point a row")
    parser.add_argument("--version", action="version", version=f"rkpd {_core.version}")
    _add_input(parser.add_argument_group("input").add_argument)
    _add_analysis(parser.add_argument_group("analysis").add_argument)
    _add_output(parser.add_argument_group("output").add_argument)

    options = parser.parse_args(arguments)
    for name in ("bandwidth", "kernel", "loss", "mass"):
        if getattr(options, name) is not None and name not in METHODS[options.method]:
            parser.error(f"--{name} does not apply to --method {options.method}")
    return options


def _add_input(add: Callable[..., object]) -> None:
    add("--columns", metavar="A,B", type=_names, help="the coordinates, by name or by position from 1")
    add("--weight-column", metavar="COLUMN", help="a column of sample weights")
    add(
        "--drop-bad-rows",
        action="store_true",
        help="name the rows that cannot be read and go on without them",
    )
    add("--skip-lines", metavar="N", type=_at_least(0), default=0, help="ignore the first N lines")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first line names the columns")
    add("--delimiter", metavar="CHAR", type=_delimiter, help="a character, 'tab' or 'space'")
    add("--decimal", metavar="CHAR", choices=(".", ","), help="the decimal mark, '.' or ','")
    add(
        "--encoding",
        metavar="NAME",
        default="utf-8",
        help="of text without a byte order mark (default: utf-8)",
    )


def _add_analysis(add: Callable[..., object]) -> None:
    add("--method", choices=METHODS, default="robust-kde", help="the filter function (default: robust-kde)")
    add("--loss", type=_loss, help=f"{_LOSS_FORMS} (default for robust-kde: hampel)")
    add("--bandwidth", metavar="SIGMA", type=float, help="in the coordinates' unit (default: from the data)")
    add("--kernel", choices=_core.Kernel.__members__, help="(default: gaussian)")
    add("--mass", type=float, help="the share of the points that dtm averages over (default: from the data)")
    add("--max-dim", metavar="K", type=_at_least(0), help="the highest homology dimension (default: all)")
    add("--alpha", type=_level, default=0.05, help="the significance level (default: 0.05)")
    add("--seed", type=_at_least(0), default=0, help="of the bootstrap (default: 0)")
    add("--threads", metavar="N", type=_at_least(1), help="(default: all CPUs)")


def _add_output(add: Callable[..., object]) -> None:
    add("--plot", metavar="FILE", type=Path, help="an overview figure: .png, .pdf or .svg")
    add("--diagram", metavar="FILE", type=Path, help="every bar: .csv for a table, .json for rkpd.load")
    add("--save-weights", metavar="FILE", type=Path, help="a CSV table of each point's weight and cluster")
    add("--json", metavar="FILE", type=Path, help="the summary as JSON; '-' prints it in place of the text")
    add("--progress", action=argparse.BooleanOptionalAction, help="show progress (default: on a terminal)")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _delimiter(text: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not one ASCII character, 'tab' or 'space'")
    return delimiter


def _at_least(least: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if not least <= int(text) < 2**31:
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {2**31 - 1}")
        return int(text)

    return integer


def _level(text: str) -> float:
    try:
        if 0 < float(text) < 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number between 0 and 1")


def _loss(text: str) -> Loss:
    name, _, numbers = text.partition(":")
    try:
        return _LOSSES[name.lower()](*(map(float, numbers.split(",")) if numbers else ()))
    except KeyError, TypeError:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {_LOSS_FORMS}") from None
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
