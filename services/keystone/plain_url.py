"""Move the database login from the URL to a file, so that the URL has no `%`. Then run the arguments as a command.

Keystone 29 passes the URL to alembic unescaped, and alembic reads the `%` of an encoded password as a substitution.
"""

import os
import sys
import tempfile
from urllib.parse import unquote, urlsplit

VARIABLE = "OS_DATABASE__CONNECTION"

if __name__ == "__main__":
    url = urlsplit(os.environ[VARIABLE])
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir="/dev/shm", delete=False) as login:
        login.write(f'[client]\nuser = "{unquote(url.username or "")}"\npassword = "{unquote(url.password or "")}"\n')
    query = f"{url.query}&read_default_file={login.name}"
    os.environ[VARIABLE] = url._replace(netloc=url.netloc.rpartition("@")[2], query=query).geturl()
    os.execvp(sys.argv[1], sys.argv[1:])
