"""Keystone, Glance and Barbican: large and slow transfers, signed images, and who may see the S3 keys."""

import base64
import hashlib
import os
import subprocess
import time

import pytest

from live import stories
from live.cloud import call, token_request, url
from live.plane import NAMESPACE

from . import pods
from .production import production
from .users import User

IMAGES = url("glance", "/v2/images")
RAW = {"disk_format": "raw", "container_format": "bare"}
MEGABYTES = 400


@pytest.fixture(scope="module")
def plane(cluster):
    return production(cluster, ["keystone", "glance", "barbican"])


def curl(cloud, token, *arguments):
    return ["curl", "-sS", "--fail", "--cacert", cloud.cluster.ca_file, "-H", f"X-Auth-Token: {token}", *arguments]


def upload(cloud, token, image, file):
    """In chunks, as the clients do, so Glance does not know the size."""
    headers = ["-H", "Content-Type: application/octet-stream", "-H", "Transfer-Encoding: chunked"]
    return cloud.cluster.run(curl(cloud, token, *headers, "-T", file, f"{IMAGES}/{image}/file"), check=False)


def test_an_upload_of_unknown_size_is_not_held_in_memory(cluster, plane, cloud, stored, figure, tmp_path):
    stories.install(plane, figure, "glance")
    content, token = os.urandom(MEGABYTES << 20), cloud.token()
    (tmp_path / "large").write_bytes(content)
    stored["large"] = cloud.json("POST", IMAGES, token, RAW)["id"]
    stored["digest"] = hashlib.sha512(content).hexdigest()
    before = pods.peak_megabytes(cluster, plane.pods("glance"))

    assert upload(cloud, token, stored["large"], tmp_path / "large").returncode == 0
    growth = pods.peak_megabytes(cluster, plane.pods("glance")) - before
    figure(f"MiB of memory for an upload of {MEGABYTES} MiB", growth)
    assert growth < MEGABYTES * 0.75
    assert cloud.json("GET", f"{IMAGES}/{stored['large']}", token)["os_hash_value"] == stored["digest"]


@pytest.mark.parametrize("size", [0, 1])
def test_a_tiny_image_is_stored_too(cloud, size, tmp_path):
    (tmp_path / "tiny").write_bytes(b"x" * size)
    token = cloud.token()
    image = cloud.json("POST", IMAGES, token, RAW)["id"]

    assert upload(cloud, token, image, tmp_path / "tiny").returncode == 0
    assert cloud.json("GET", f"{IMAGES}/{image}", token)["size"] == size


def test_slow_downloads_leave_room_for_others_and_outlast_a_rollout(cluster, plane, cloud, stored, tmp_path):
    token, old = cloud.token(), plane.serving("glance")
    # Each takes more than two minutes.
    slowly = ["--limit-rate", "3M", f"{IMAGES}/{stored['large']}/file"]
    downloads = [cluster.spawn(curl(cloud, token, "-o", tmp_path / str(each), *slowly)) for each in range(4)]
    time.sleep(5)
    for _ in range(6):
        assert cloud.json("GET", IMAGES, token)["images"]

    plane.kubectl("rollout", "restart", "deployment/cloud-glance")
    cluster.wait_for(lambda: not old.keys() & plane.serving("glance").keys(), 100, "the old pods to be told to stop")
    assert [download.poll() for download in downloads] == [None] * 4
    assert [download.communicate(timeout=300)[0] for download in downloads] == [""] * 4
    assert {hashlib.sha512(file.read_bytes()).hexdigest() for file in tmp_path.iterdir()} == {stored["digest"]}
    cluster.wait_for(lambda: len(plane.pods("glance")) == 2, 30, "the old pods to end with their last transfer")


def test_no_account_can_read_the_s3_keys_from_an_images_location(cluster, plane, cloud, stored):
    password = plane.secret("barbican-credentials")["password"]
    answer = cloud.send(token_request({"name": "barbican", "domain": {"id": "default"}, "password": password}))
    service, admin = answer["headers"]["X-Subject-Token"], cloud.token()
    image = f"{IMAGES}/{stored['large']}"
    public = [{"op": "replace", "path": "/visibility", "value": "public"}]
    cloud.json("PATCH", image, admin, public, Content_Type="application/openstack-images-v2.1-json-patch")

    # Glance hides the image altogether from an account that may not read it.
    for token, status in ((service, 404), (admin, 403)):
        assert cloud.send(call("GET", f"{image}/locations", token))["status"] == status
        assert cluster.s3.secret_key not in str(cloud.send(call("GET", image, token)))


def test_glance_checks_a_signature_with_the_certificate_in_barbican(cloud, tmp_path):
    def openssl(*arguments):
        return subprocess.run(["openssl", *arguments], cwd=tmp_path, check=True, capture_output=True).stdout

    (tmp_path / "signed").write_text("signed")
    (tmp_path / "forged").write_text("forged")
    certificate = openssl("req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-subj", "/CN=signer")
    signature = openssl("dgst", "-sha256", "-sign", "key", "-sigopt", "rsa_padding_mode:pss", "signed")
    token = User(cloud).token()
    secret = {
        "secret_type": "certificate",
        "payload": base64.b64encode(certificate).decode(),
        "payload_content_type": "application/octet-stream",
        "payload_content_encoding": "base64",
    }
    reference = cloud.json("POST", url("barbican", "/v1/secrets"), token, secret)["secret_ref"]
    properties = RAW | {
        "img_signature": base64.b64encode(signature).decode(),
        "img_signature_certificate_uuid": reference.rpartition("/")[2],
        "img_signature_hash_method": "SHA-256",
        "img_signature_key_type": "RSA-PSS",
    }

    for file, is_accepted in (("signed", True), ("forged", False)):
        image = cloud.json("POST", IMAGES, token, properties)["id"]
        assert (upload(cloud, token, image, tmp_path / file).returncode == 0) == is_accepted


def test_barbicans_openbao_leaves_the_namespace_without_a_quota_or_default_limits(cluster):
    assert [quota["spec"].get("hard") for quota in cluster.items("ResourceQuota", NAMESPACE)] == [None]
    assert [limits["spec"].get("limits") or None for limits in cluster.items("LimitRange", NAMESPACE)] == [None]
