"""A small service whose releases cannot use each other's schemas, and whose Jobs fail or hang on order."""

import shutil
from pathlib import Path

from testbed import condition, custom_image, is_true

from ..cloud import Cloud, call
from ..plane import BACKUP, NAME, NAMESPACE, Plane

HERE = Path(__file__).parent
REPOSITORY = "localhost/ledger"
PACKAGES = "/var/lib/openstack/lib/python3.11/site-packages"
ENTRY = call("GET", f"http://{NAME}-ledger.{NAMESPACE}.svc:8000/entries")
# The tag `mislabelled` holds the first release's package under the second's name.
IMAGES = {"2026.1": 1, "2026.2": 2, "2027.1": 3, "2026.2-mislabelled": 1}


def ledger_plane(cluster, driver):
    for tag, major in IMAGES.items():
        metadata = f"Metadata-Version: 2.1\nName: ledger\nVersion: {major}.0.0\n"
        files = {
            f"{PACKAGES}/ledger.py": (HERE / "program.py").read_text(),
            f"{PACKAGES}/ledger-{major}.0.0.dist-info/METADATA": metadata,
        }
        cluster.import_image(custom_image(f"{REPOSITORY}:{tag}", files=files))
    shutil.copytree(HERE / "service", cluster.repo / "services/ledger", dirs_exist_ok=True)
    plane = Plane(cluster, {"ledger": {"image": {"repository": REPOSITORY, "tag": "2026.1"}}}, {"backup": BACKUP})
    # The stories call the service directly.
    plane.control("tls.mode", "Disabled")
    if driver == "runner":
        plane.use_runner()
    return plane


class Ledger:
    """One test's hold on the service. Its journal starts empty."""

    def __init__(self, plane):
        self.plane, self.cluster, self.cloud = plane, plane.cluster, Cloud(plane)
        self.has_runner = "runner" in plane.settings
        if self.cluster.find("MariaDB", "openstack-db", NAMESPACE):
            self.cluster.sql("DELETE FROM control.journal")

    def install(self):
        self.cluster.s3.create_bucket("backups")
        self.plane.install()
        self.plane.wait_ready()
        self.prepare(self.cluster)

    @staticmethod
    def prepare(cluster):
        """Create the tables through which a test gives orders to the Jobs."""
        cluster.sql(f"""CREATE DATABASE control; GRANT ALL ON control.* TO '{NAME}-ledger';
            CREATE TABLE control.journal (id SERIAL, event TEXT);
            CREATE TABLE control.orders (command TEXT, action TEXT)""")

    def go(self, tag, *, rollback=False, past_the_veto=False):
        before, release = self.plane.spec["openStackRelease"], tag.partition("-")[0]
        self.plane.set("openStackRelease", release)
        self.plane.set("services.ledger.image", {"repository": REPOSITORY, "tag": tag})
        self.plane.control("upgrade.rollback", {"from": before, "to": release} if rollback else None)
        self.plane.commit(f"Go to {tag}", past_the_veto=past_the_veto)

    def order(self, **actions):
        """In one transaction, since a hanging command goes on as soon as it finds no order."""
        rows = "".join(f"INSERT INTO control.orders VALUES ('{name}', '{action}');" for name, action in actions.items())
        self.cluster.sql(f"BEGIN; DELETE FROM control.orders; {rows} COMMIT")

    def rerun(self):
        self.plane.rerun("ledger")
        self.plane.commit("Run the Jobs again")

    def journal(self):
        return [event for (event,) in self.cluster.sql("SELECT event FROM control.journal ORDER BY id")]

    def wait_journal(self, *events):
        self.cluster.wait_for(lambda: self.journal() == list(events), 200, f"the journal to be {events}")

    def answer(self):
        answer = self.cloud.send(ENTRY)
        assert answer["status"] == 200, answer
        return answer["text"]

    def schema(self):
        tables = [name for (name,) in self.cluster.sql("SHOW TABLES FROM ledger") if name != "forgec_notes"]
        columns = {name: self.cluster.sql(f"SHOW COLUMNS FROM ledger.{name}") for name in tables}
        return columns, self.cluster.sql("SHOW TRIGGERS FROM ledger")

    def kill(self, job):
        """SIGKILL the Job's running container, as the kernel does when memory runs out."""
        (pod,) = self.cluster.wait_for(
            lambda: list(filter(is_true, self.plane.pods("ledger", job))), 60, "the Job's pod"
        )
        container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        self.cluster.run(["ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=KILL", container])

    def kill_runner(self, phase):
        """In `phase`, if there is a runner. Its successor must take over without running anything again."""
        if self.has_runner:
            self.cluster.wait_for(lambda: self.managed().get("upgradePhase") == phase, 120, phase, interval=0.2)
            self.plane.kubectl("delete", "pod", "--force", "--selector=app.kubernetes.io/name=upgrade-runner")

    def managed(self):
        return self.plane.get("ManagedService", "ledger")["status"]

    def ready_reason(self):
        return condition(self.plane.get("ManagedService", "ledger"), "Ready")["reason"]

    def assert_refused(self, reason, answer):
        """The Job fails at once with the reason, and the pods that were serving still are."""
        self.plane.wait_status("ledger", reason=reason)
        pod = max(self.plane.pods("ledger", "db-sync"), key=lambda pod: pod["metadata"]["creationTimestamp"])
        succeeded, messages = self.plane.finish(pod["metadata"]["ownerReferences"][0]["name"])
        reasons = [line.partition(":")[0] for line in messages.splitlines() if not line.startswith("Record")]
        assert (succeeded, reasons) == (False, [reason])
        if self.has_runner:
            self.cluster.wait_for(lambda: self.ready_reason() == reason, 30, "the runner to show the reason")
        assert self.answer() == answer
