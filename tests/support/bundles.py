"""Copies of the examples that a test can change, plan and run."""
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
P4SPAN = os.environ.get("P4SPAN", str(ROOT / "build" / "p4span"))
BMV2_TOOLS = ["p4c-bm2-ss", "simple_switch", "simple_switch_CLI"]


def skip_file(why):
    print(f"skipped: {why}")
    sys.exit(77)


def need_bmv2(*more_tools):
    for tool in [*BMV2_TOOLS, "unshare", *more_tools]:
        if not shutil.which(tool):
            skip_file(f"{tool} is not installed")
    if subprocess.run(["unshare", "-rn", "true"]).returncode:
        skip_file("network namespaces are not allowed")


def udp_frame(destination, port, size=100):
    """An IP packet of that size from 10.0.0.1, to the examples' host with that number."""
    ip = struct.pack("!BBHIBBHII", 0x45, 0, size, 0, 64, 17, 0, 0x0A000001, 0x0A000002)
    checksum = 0xFFFF - sum(struct.unpack("!10H", ip)) % 0xFFFF
    udp = struct.pack("!4H", 1234, port, size - 20, 0)
    ethernet = bytes([8, 0, 0, 0, 0, destination, 8, 0, 0, 0, 0, 1, 8, 0])
    payload = bytes(i % 251 for i in range(size - 28))
    return ethernet + ip[:10] + struct.pack("!H", checksum) + ip[12:] + udp + payload


class BundleTest(unittest.TestCase):
    def use(self, example, **changes):
        """Starts afresh with a copy of an example. A change to None removes that key."""
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(ROOT / "examples" / example, self.folder, dirs_exist_ok=True)
        self.change_job(**changes)

    def use_two_programs(self, **changes):
        """A firewall for all traffic, and a classifier for what leaf0 sends to the border."""
        self.use("router-firewall")
        job = self.read_json("job.json")
        shutil.copytree(ROOT / "examples/classifier", self.folder / "sorter")
        firewall = {key: job[key] for key in ("program", "entries", "traffic", "unfinished")}
        sorter = {"program": "sorter/classifier.p4", "entries": "sorter/entries.txt",
                  "traffic": [{"from": "leaf0", "to": "border"}], "unfinished": "forward"}
        self.change_job(**{**dict.fromkeys(firewall), "capacity": {"stage": 7, "memory": 7},
                           "programs": [{"name": "firewall", **firewall},
                                        {"name": "sorter", "id": 3, **sorter}], **changes})
        self.edit("job.json", '{"memory": 6}', '{"memory": 10}')

    def read_json(self, name):
        return json.loads((self.folder / name).read_text())

    def change_job(self, **changes):
        job = {**self.read_json("job.json"), **changes}
        kept = {key: value for key, value in job.items() if value is not None}
        (self.folder / "job.json").write_text(json.dumps(kept))

    def p4span(self, status, *arguments, **environment):
        done = subprocess.run([P4SPAN, *arguments], cwd=self.folder, capture_output=True,
                              text=True, env={**os.environ, **environment})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def plan(self, example=None, **changes):
        if example:
            self.use(example, **changes)
        self.p4span(0, "plan", "job.json", "-o", "bundle")

    def verify(self, status, *options):
        return self.p4span(status, "verify", "job.json", "bundle", *options)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        (self.folder / name).write_text(text.replace(old, new))

    def file_of(self, switch, kind):
        return "bundle/" + self.read_json("bundle/plan.json")["switches"][switch][kind]

    def edit_program(self, switch, old, new):
        self.edit(self.file_of(switch, "program"), old, new)

    def edit_entries(self, switch, old, new):
        self.edit(self.file_of(switch, "entries"), old, new)

    def edit_plan(self, change):
        plan = self.read_json("bundle/plan.json")
        change(plan)
        (self.folder / "bundle/plan.json").write_text(json.dumps(plan))

    def write_capture(self, frames, link_type=1, snap=65535):
        records = [struct.pack("<4I", 0, 0, len(frame[:snap]), len(frame)) + frame[:snap]
                   for frame in frames]
        head = struct.pack("<IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, snap, link_type)
        (self.folder / "in.pcap").write_bytes(head + b"".join(records))
