"""A stand-in for `kubectl exec`, for a script on a cluster without a kubelet. Other commands go to the real kubectl."""

import os
import sys

from ..api import Api
from . import enter

SHELL_FUNCTION = f'kubectl() {{ {sys.executable} -m testbed.pods.kubectl "$@"; }}\n'


def command(arguments: list[str]) -> list[str]:
    match arguments:
        case ["-n", namespace, "exec", pod, "-c", container, "--", *program]:
            folder = enter.container_folder(Api().get("Pod", pod, namespace), container)
            return enter.command(folder, program, timeout=120)
        case _:
            return ["kubectl", *arguments]


if __name__ == "__main__":
    argv = command(sys.argv[1:])
    os.execvp(argv[0], argv)
