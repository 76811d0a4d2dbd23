"""Entries and their settings are checked when the job is read."""
import json
import unittest

from bundles import ROOT, BundleTest


class BeforePlanning(BundleTest):
    def refusal(self):
        return self.p4span(2, "plan", "job.json", "-o", "bundle")

    def test_a_format_is_checked_even_if_there_is_no_plan(self):
        self.use("classifier", capacity={"stage": 1, "memory": 1}, entries_format="p4runtim")
        self.assertIn('is "cli" or "p4runtime"', self.refusal())
        self.change_job(program=str(ROOT / "tests/verify/tofino.p4"), entries=None,
                        forwarding=None, entries_format="p4runtime")
        self.assertIn("only for BMv2", self.refusal())

    def test_shared_and_own_entries_must_fit_a_table_together(self):
        def routes(first, count):
            return "".join(f"table_add route forward {first + i} => 1\n" for i in range(count))

        self.use("classifier", entries=["entries.txt", "all.txt"], forwarding={"agg1": "own.txt"})
        (self.folder / "all.txt").write_text(routes(0, 1000))
        (self.folder / "own.txt").write_text(routes(1000, 25))
        self.assertRegex(self.refusal(), r"own.txt:25:1: error: table '\S+route' is full")
        (self.folder / "own.txt").write_text(routes(1000, 24))
        self.plan()
        (self.folder / "own.txt").write_text("table_clear route\n" + routes(1000, 25))
        self.plan()


class RuntimeJson(BundleTest):
    def test_a_whole_number_may_have_a_point(self):
        self.use("classifier", forwarding={"agg1": "own.json"})
        entry = {"table": "route", "match": {"hdr.ethernet.destination": 10.0},
                 "action_name": "forward", "action_params": {"port": 2.0}}
        (self.folder / "own.json").write_text(json.dumps({"table_entries": [entry]}))
        self.plan()
        self.assertIn("forward 10 => 2\n",
                      (self.folder / self.file_of("agg1", "entries")).read_text())
        self.edit("own.json", "2.0", "2.05")
        self.assertIn("bad value '2.05'", self.p4span(2, "plan", "job.json", "-o", "other"))


if __name__ == "__main__":
    unittest.main()
