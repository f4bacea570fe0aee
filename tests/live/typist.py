"""`typist.py PROGRAM…` runs it on a terminal, and answers each of its password prompts with `$TYPED`."""

import os
import pty
import sys


def read(terminal: int) -> bytes:
    shown = os.read(terminal, 1024)
    if shown.rstrip().lower().endswith(b"password:"):
        os.write(terminal, os.environb[b"TYPED"] + b"\n")
    return shown


if __name__ == "__main__":
    sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:], read)))
