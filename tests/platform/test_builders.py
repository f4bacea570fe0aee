"""kustomize and Flux read every stage, and change nothing in it."""

from planes import load, objects_in
from programs import run

OWNER_LABELS = {"kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace"}


def by_identity(objects):
    indexed = {
        (item["apiVersion"], item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"]): item
        for item in objects
    }
    assert len(indexed) == len(objects)
    return indexed


def test_kustomize_builds_each_stage_into_the_same_objects(plane):
    for folder in plane.folders():
        assert by_identity(load(run("kustomize", "build", folder).stdout)) == by_identity(objects_in(folder))


def test_flux_builds_each_stage_into_the_same_objects_with_its_labels(plane):
    for file, folder in plane.stages().items():
        (stage,) = load(file.read_text())
        name, namespace = stage["metadata"]["name"], stage["metadata"]["namespace"]
        options = ["--dry-run", f"--namespace={namespace}", f"--path={folder}", f"--kustomization-file={file}"]
        built = load(run("flux", "build", "kustomization", name, *options).stdout)
        for item in built:
            for label in OWNER_LABELS:
                del item["metadata"]["labels"][label]
        assert by_identity(built) == by_identity(objects_in(folder))
