"""Put a new password for the administrator into OpenBao. The runner sees its Secret change, and runs the bootstrap."""

import argparse
import secrets
import string

import openbao

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--path", required=True)
    parser.add_argument("--length", type=int, required=True)
    args = parser.parse_args()
    password = "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(args.length))
    openbao.write(args.path, {"password": password})
