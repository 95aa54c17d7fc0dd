"""The `bp` command."""

import signal
import sys

from ._native import run_command


def main() -> int:
    # Python's own handler would only note Ctrl-C, for when the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Without -P, a module in the current folder could stand in for this one.
    return run_command([sys.executable, "-P", "-m", "bp_lang"], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
