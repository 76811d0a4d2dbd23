"""`p4span emulate` on real p4c and simple_switch."""
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from bundles import P4SPAN, BundleTest, need_bmv2, udp_frame

PAIR = {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": "a", "target": "b"}]}


def processes_that_name(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if str(folder).encode() in (process / "cmdline").read_bytes():
                found.append(process.name)
        except OSError:
            continue
    return found


class Emulate(BundleTest):
    def setUp(self):
        self.plan("classifier", topology=PAIR, traffic=[{"from": "a", "to": "b"}], forwarding=None,
                  capacity={"stage": 5, "memory": 7}, unfinished="drop")
        self.write_capture([udp_frame(4, 53), udp_frame(4, 20000), udp_frame(4, 80, size=1500)])
        self.scratch = self.folder / "tmp"
        self.scratch.mkdir()

    def emulate(self, status):
        report = self.p4span(status, "emulate", "job.json", "bundle", "--pcap", "in.pcap",
                             TMPDIR=str(self.scratch))
        self.assert_nothing_is_left()
        return report

    def assert_nothing_is_left(self):
        self.assertEqual(processes_that_name(self.scratch), [])
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_a_sound_bundle(self):
        self.assertIn("Verified on simple_switch", self.emulate(0))

    def test_a_damaged_bundle(self):
        self.edit_entries("b", "=> 18 ", "=> 19 ")
        self.assertIn("sends other bytes", self.emulate(1))

    def test_a_signal_ends_the_switches_too(self):
        with subprocess.Popen([P4SPAN, "emulate", "job.json", "bundle"], cwd=self.folder,
                              env={**os.environ, "TMPDIR": str(self.scratch)},
                              stderr=subprocess.PIPE, text=True) as process:
            while process.poll() is None and not list(self.scratch.glob("*/*.in")):
                time.sleep(0.02)
            process.send_signal(signal.SIGTERM)
            self.assertIn("interrupted", process.communicate()[1])
        self.assert_nothing_is_left()


class TwoPrograms(BundleTest):
    def test_both_run_on_real_switches(self):
        nodes = [{"id": "leaf0", "role": "leaf", "capacity": {"memory": 6}},
                 {"id": "border", "capacity": {"stage": 12, "memory": 20}}]
        self.use_two_programs(
            topology={"nodes": nodes, "links": [{"source": "leaf0", "target": "border"}]})
        self.plan()
        self.assertIn("Verified on simple_switch", self.p4span(0, "emulate", "job.json", "bundle"))


if __name__ == "__main__":
    need_bmv2()
    unittest.main()
