"""For each API, a round of requests that writes, reads and deletes. `Cloud.under_load` repeats them."""

from testbed import Object

from .cloud import Cloud, call, url


def scripts(cloud: Cloud, services: list[str]) -> dict[str, list[Object]]:
    token = cloud.token()
    project = cloud.validate(token)["project"]["id"]

    def round_trip(
        service: str, path: str, body: Object, keep: list[str], item: str = "", **headers: str
    ) -> list[Object]:
        collection = url(service, path)
        item = item or f"{collection}/{{made}}"
        return [
            {"request": call("POST", collection, token, body, **headers), "keep": keep},
            {"request": call("GET", item, token, **headers)},
            {"request": call("GET", collection, token, **headers)},
            {"request": call("DELETE", item, token, **headers)},
        ]

    name = {"name": "load-{new}"}
    validate = {"request": call("GET", url("keystone", "/v3/auth/tokens"), token, X_Subject_Token=token)}
    secret = {"payload": "{new}", "payload_content_type": "text/plain"}
    profile = {**name, "provider_name": "amphora", "flavor_data": "{}"}
    known = {
        "keystone": [validate, *round_trip("keystone", "/v3/groups", {"group": name}, ["group", "id"])],
        "glance": round_trip("glance", "/v2/images", name, ["id"]),
        "placement": round_trip(
            "placement", "/resource_providers", name, ["uuid"], OpenStack_API_Version="placement 1.20"
        ),
        "barbican": round_trip("barbican", "/v1/secrets", secret, ["secret_ref"], item="{made}"),
        "neutron": round_trip("neutron", "/v2.0/networks", {"network": name}, ["network", "id"]),
        "cinder": round_trip("cinder", "/v3/types", {"volume_type": name}, ["volume_type", "id"]),
        "nova": [
            *round_trip(
                "nova", "/v2.1/flavors", {"flavor": {**name, "ram": 1, "vcpus": 1, "disk": 1}}, ["flavor", "id"]
            ),
            {"request": call("GET", url("nova", "/v2.1/servers/detail"), token)},
        ],
        "heat": round_trip(
            "heat", f"/v1/{project}/software_configs", {**name, "config": "true"}, ["software_config", "id"]
        ),
        "octavia": round_trip(
            "octavia", "/v2/lbaas/flavorprofiles", {"flavorprofile": profile}, ["flavorprofile", "id"]
        ),
        "horizon": [{"request": call("GET", url("horizon", "/auth/login/"), Accept="text/html")}],
    }
    return {service: known[service] for service in services}
