"""Entries and their settings are checked when the job is read."""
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


if __name__ == "__main__":
    unittest.main()
