"""Remove the trusts that expired or were deleted more than the given number of days ago."""

import os
import sys
from datetime import UTC, datetime, timedelta

from keyset import MANAGE

if __name__ == "__main__":
    days = int(sys.argv[1])
    # The command takes a day and no time, so with no retention leave it out: it then means "now".
    before = ["--date", f"{datetime.now(UTC) - timedelta(days=days):%d-%m-%Y}"] if days else []
    os.execvp(MANAGE[0], [*MANAGE, "trust_flush", *before])
