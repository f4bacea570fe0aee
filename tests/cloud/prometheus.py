"""A real Prometheus and kube-state-metrics. This module stands in for the Prometheus operator."""

import json
from urllib.parse import urlencode

from live.cloud import call
from live.plane import NAMESPACE
from testbed import node, rabbitmq
from testbed.layout import KUBECONFIG, STATE, tool

ADDRESS, STATE_METRICS = "127.0.0.1:19090", "127.0.0.1:19091"
FOLDER = STATE / "prometheus"


class Prometheus:
    def __init__(self, cloud):
        self.cloud, self.cluster = cloud, cloud.cluster

    def start(self):
        """Scrape the pods that the PodMonitors select now, and load the PrometheusRules."""
        FOLDER.mkdir(exist_ok=True)
        (FOLDER / "rules.json").write_text(json.dumps({"groups": self.groups()}))
        jobs = [job for monitor in self.cluster.items("PodMonitor", NAMESPACE) for job in self._jobs(monitor)]
        jobs.append({"job_name": "state", "static_configs": [{"targets": [STATE_METRICS]}]})
        timing = {"scrape_interval": "10s", "evaluation_interval": "5s"}
        config = {"global": timing, "rule_files": ["rules.json"], "scrape_configs": jobs}
        (FOLDER / "config.json").write_text(json.dumps(config))
        listen = ["--host=127.0.0.1", "--port=19091", "--telemetry-host=127.0.0.1", "--telemetry-port=19092"]
        resources = "--resources=cronjobs,deployments,jobs"
        node.start_daemon(
            "state-metrics", [tool("kube-state-metrics"), f"--kubeconfig={KUBECONFIG}", resources, *listen]
        )
        files = [f"--config.file={FOLDER}/config.json", f"--storage.tsdb.path={FOLDER}/data"]
        node.start_daemon("prometheus", [tool("prometheus"), f"--web.listen-address={ADDRESS}", *files])

    def groups(self):
        return [group for rule in self.cluster.items("PrometheusRule", NAMESPACE) for group in rule["spec"]["groups"]]

    def _jobs(self, monitor):
        name, selector = monitor["metadata"]["name"], monitor["spec"]["selector"]["matchLabels"]
        for number, endpoint in enumerate(monitor["spec"]["podMetricsEndpoints"]):
            labels = {"job": f"{NAMESPACE}/{name}", "namespace": NAMESPACE}
            labels |= {rule["targetLabel"]: rule["replacement"] for rule in endpoint.get("relabelings", [])}
            targets = self._targets(selector, endpoint["port"])
            assert targets, f"the PodMonitor {name} selects no pod with the port {endpoint['port']}"
            yield {
                "job_name": f"{name}-{number}",
                "metrics_path": endpoint.get("path", "/metrics"),
                "params": endpoint.get("params", {}),
                "static_configs": [{"targets": [address], "labels": labels | {"pod": pod}} for pod, address in targets],
            }

    def _targets(self, selector, port_name):
        if port_name == "prometheus":  # The test bed's RabbitMQ is not a pod.
            broker = selector["app.kubernetes.io/name"]
            return [(broker, f"{broker}.{NAMESPACE}.svc.cluster.local:{rabbitmq.METRICS_PORT}")]
        pods = self.cluster.items("Pod", NAMESPACE, ",".join(f"{key}={value}" for key, value in selector.items()))
        return [
            (pod["metadata"]["name"], f"{pod['status']['podIP']}:{port['containerPort']}")
            for pod in pods
            for container in pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
            for port in container.get("ports", [])
            if port.get("name") == port_name
        ]

    def query(self, expression):
        answer = self.cloud.send(call("GET", f"http://{ADDRESS}/api/v1/query?{urlencode({'query': expression})}"))
        assert answer["status"] == 200, (expression, answer)
        return json.loads(answer["text"])["data"]["result"]

    def alerts(self):
        """The name and the service of each alert whose condition holds, whether or not it has held for long enough."""
        return {(sample["metric"]["alertname"], sample["metric"]["service"]) for sample in self.query("ALERTS")}

    def wait_for_alerts(self, *alerts, seconds=120):
        self.cluster.wait_for(lambda: set(alerts) <= self.alerts(), seconds, f"the alerts {alerts}", interval=3)
