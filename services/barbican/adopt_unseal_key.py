"""Make an OpenBaoCluster the owner of its unseal key.

openbao-operator uses a key that it did not create only if the Secret names the cluster as its controller. That owner
reference needs the cluster's UID, which is not known until the cluster object exists.
"""

import sys

import kube


def main(name: str) -> None:
    cluster = kube.get("openbaoclusters", name, api="apis/openbao.org/v1alpha1")
    owner = {
        "apiVersion": cluster["apiVersion"],
        "kind": cluster["kind"],
        "name": name,
        "uid": cluster["metadata"]["uid"],
        "controller": True,
    }
    kube.patch("secrets", f"{name}-unseal-key", {"metadata": {"ownerReferences": [owner]}})


if __name__ == "__main__":
    main(sys.argv[1])
