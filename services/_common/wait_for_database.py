"""A SQLAlchemy plugin that makes a request wait while the database restarts. oslo.db alone would fail the request.

A server announces that it is stopping, and then lets the open transactions end. From that moment on, the pool hands out
none of its connections, so the stop cuts no transaction short.
"""

import time
from typing import Any

from sqlalchemy import URL, Engine, event
from sqlalchemy.engine import CreateEnginePlugin

# After an outage of this length, requests fail at once again. Otherwise they would occupy every worker.
PATIENCE_SECONDS = 60
PAUSE_SECONDS = 0.5
# The server's preStop hook sets this value.
IS_STOPPING = "SELECT @@global.init_connect = 'SET @stopping = 1'"
# The errors of a server that is away: not in its cluster, shutting down, closing its connections, unreachable, gone,
# and lost in the handshake.
AWAY = {1047, 1053, 1927, 2003, 2006, 2013}


class WaitForDatabase(CreateEnginePlugin):  # type: ignore[misc]
    _away_since: float | None = None

    def update_url(self, url: URL) -> URL:
        return url

    def engine_created(self, engine: Engine) -> None:
        event.listen(engine, "do_connect", self._connect)
        # oslo.db has the pool ping a connection before each use, and replace it if the answer is false.
        engine.dialect.do_ping = _is_serving

    def _connect(self, dialect: Any, _record: object, arguments: list[Any], options: dict[str, Any]) -> Any:
        while True:
            try:
                connection = dialect.connect(*arguments, **options)
            except dialect.loaded_dbapi.OperationalError as error:
                if error.args[0] not in AWAY or self._has_waited_too_long():
                    raise
            else:
                if _is_serving(connection):
                    self._away_since = None
                    return connection
                if self._has_waited_too_long():
                    return connection
                connection.close()
            time.sleep(PAUSE_SECONDS)

    def _has_waited_too_long(self) -> bool:
        since = self._away_since = self._away_since or time.monotonic()
        return time.monotonic() - since > PATIENCE_SECONDS


def _is_serving(connection: Any) -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute(IS_STOPPING)
            return not cursor.fetchone()[0]
    except connection.Error:
        # A Galera member that is leaving its cluster answers with one of several errors, even with a lock timeout.
        return False
