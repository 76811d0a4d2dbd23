"""A job whose two switches have a router between them. Hosts are on port 1, the router on 2."""
import shutil
from pathlib import Path

from bundles import BundleTest

NODES = [{"id": "a", "capacity": {"first": 1}}, {"id": "b", "capacity": {"last": 1}},
         {"id": "router", "programmable": False}]
LINKS = [{"source": end, "source_port": 2, "target": "router"} for end in "ab"]


class LineTest(BundleTest):
    def use_line(self, **changes):
        self.use("classifier", program="stamp.p4", entries=None, forwarding=None, capacity=None,
                 topology={"nodes": NODES, "links": LINKS}, traffic=[{"from": "a", "to": "b"}])
        shutil.copy(Path(__file__).with_name("stamp.p4"), self.folder)
        self.change_job(**changes)
