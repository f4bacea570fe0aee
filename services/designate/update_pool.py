"""update_pool.py POOL: tell Designate about its DNS servers.

POOL is the pool as JSON, without the servers' API keys. Those are in the variables API_KEY_0, API_KEY_1 and so on.
"""

import json
import os
import subprocess
import sys
import tempfile


def main(pool_json: str) -> None:
    pool = json.loads(pool_json)
    for number, target in enumerate(pool["targets"]):
        target["options"]["api_token"] = os.environ[f"API_KEY_{number}"].strip()
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump([pool], file)
        file.flush()
        subprocess.run(["designate-manage", "pool", "update", f"--file={file.name}"], check=True)


if __name__ == "__main__":
    main(sys.argv[1])
