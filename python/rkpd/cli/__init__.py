"""The `rkpd` command."""

import os
import sys
import warnings
from collections.abc import Sequence

from rkpd.cli._options import parse_options

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    options = parse_options(arguments)
    try:
        from rkpd.cli._run import run  # Here, so that --help is quick and a missing extra is one line.

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say(f"warning: {message}")
            run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits.
        return 141
    except ImportError as error:
        _say(f"error: {error}; install rkpd with the extra [cli]")
    except OSError as error:
        _say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except (ValueError, MemoryError, RuntimeError, OverflowError) as error:
        _say(f"error: {str(error) or 'out of memory'}")
    else:
        return 0
    return 1


def _say(message: str) -> None:
    print("rkpd:", *message.splitlines(), file=sys.stderr)
