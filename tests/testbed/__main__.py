"""Usage: python -m testbed COMMAND

up [--no-kubelet] [FLUX_FLAG...]     start a cluster and leave it running
down                                 remove it, keeping its logs
kubectl ARGUMENT...                  kubectl against it
run PROGRAM [ARGUMENT...]            a program in its network, with `vault` logged in and the caller's OS_* variables
load SERVICE RELEASE                 import an image into it
images [guests]                      build every image that the stories need, or those for real guests
freeze SERVICE RELEASE [UPPER_FILE]  resolve an image's packages anew, optionally within upper constraints
"""

import os
import sys
from pathlib import Path

from . import extras, images, node, pins
from .cluster import Cluster, exclusive


def up(flux_flags: list[str], *, kubelet: bool) -> None:
    cluster = Cluster(flux_flags, kubelet=kubelet)
    with exclusive():
        try:
            cluster.up()
        except BaseException:
            cluster.down()
            raise
    print(f"up; Flux follows {cluster.repo}")


def become(argv: list[str]) -> None:
    credentials = {key: value for key, value in os.environ.items() if key.startswith("OS_") or key == "TERM"}
    environment = {**node.ENVIRONMENT, **node.TRUST, **Cluster.attach().vault.env, **credentials}
    command = node.enter(argv, Path.cwd())
    os.execvpe(command[0], command, environment)


def main(arguments: list[str]) -> None:
    match arguments:
        case ["up", "--no-kubelet", *flags]:
            up(flags, kubelet=False)
        case ["up", *flags]:
            up(flags, kubelet=True)
        case ["down"]:
            with exclusive():
                Cluster().down()
        case ["kubectl", *_]:
            become(arguments)
        case ["run", program, *rest]:
            become([program, *rest])
        case ["load", service, release]:
            Cluster.attach().load_image(service, release)
        case ["images"]:
            print(images.pause_image(), flush=True)
            for service, release in [*pins.releases(), *extras.DEBIAN]:
                print(images.service_image(service, release), flush=True)
            for reference in extras.SERVERS:
                print(images.for_reference(reference), flush=True)
        case ["images", "guests"]:
            print(images.guest_disk(), flush=True)
            for reference in [*extras.SITE_SERVERS, extras.LIBVIRT]:
                print(images.for_reference(reference), flush=True)
        case ["freeze", service, release, *upper] if len(upper) <= 1:
            pins.freeze(service, release, pins.packages(service, release), Path(upper[0]) if upper else None)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (RuntimeError, FileNotFoundError) as error:
        sys.exit(f"testbed: {error}")
