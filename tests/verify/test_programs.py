"""Bundles with two programs, whose traffic enters at different switches."""
import unittest

from bundles import ROOT, BundleTest


class TwoPrograms(BundleTest):
    def setUp(self):
        self.use_two_programs()
        self.plan()

    def test_the_bundle_verifies(self):
        self.assertIn("Verified", self.verify(0))
        self.assertIn("/ingress_1_3", self.file_of("leaf0", "program"))
        self.assertRegex(self.file_of("leaf1", "program"), r"/ingress_1[-.]")
        self.assertEqual(self.read_json("bundle/plan.json")["dropped_unless_finished"], [0, 1, 2])

    def test_the_program_id_has_a_bit_for_each_admission(self):
        for switch, bits in ("leaf0", 5), ("leaf1", 1):
            text = (self.folder / self.file_of(switch, "program")).read_text()
            self.assertIn(f"p4span.program_id = {bits};", text)

    def test_a_switch_that_admits_to_too_much(self):
        self.edit_program("leaf1", "p4span.finished = 0x38;", "")
        self.assertIn("wrongly counts the packet in p4span_unfinished", self.verify(1))

    def test_each_program_has_its_own_unfinished(self):
        firewall, sorter = self.read_json("job.json")["programs"]
        self.change_job(programs=[{**firewall, "unfinished": "forward"},
                                  {**sorter, "unfinished": "drop"}])
        self.assertIn("misses a packet that the original program delivers", self.verify(1))
        self.plan()
        self.verify(0)
        self.change_job(programs=[firewall, sorter])
        self.assertIn("sends an unfinished packet, which should be dropped", self.verify(1))

    def test_the_refusal_names_the_program_that_must_choose(self):
        self.edit("job.json", ', "unfinished": "forward"', "")
        self.assertIn("what happens to them under 'sorter'",
                      self.p4span(2, "plan", "job.json", "-o", "other"))


class OnTofino(BundleTest):
    def test_two_programs_verify(self):
        self.use("classifier", program=None, entries=None, forwarding=None, traffic=None,
                 capacity={"stage": 7})
        text = (ROOT / "tests/verify/tofino.p4").read_text()
        (self.folder / "first.p4").write_text(text)
        second = text.replace("for_tm.ucast_egress_port = 1;", "meta.kind = 7;")
        second = second.replace("meta.kind = hdr.ethernet.destination", "meta.kind = meta.kind + 1")
        (self.folder / "second.p4").write_text(second.replace("source =", "destination ="))
        self.change_job(programs=[
            {"name": "first", "program": "first.p4",
             "traffic": [{"from": "role:edge", "to": "gateway"}]},
            {"name": "second", "program": "second.p4", "unfinished": "drop",
             "traffic": [{"from": "edge0", "to": "gateway"}]}])
        self.plan()
        self.verify(0)


class BestEffort(BundleTest):
    def test_uncovered_pairs_are_not_held_against_the_bundle(self):
        self.plan("classifier", coverage="max", traffic=[{"from": "role:edge", "to": "*"}])
        self.assertTrue(self.read_json("bundle/plan.json")["uncovered"])
        self.verify(0)

    def test_one_program_s_drops_may_not_undo_another_s_coverage(self):
        self.use_two_programs()
        firewall, sorter = self.read_json("job.json")["programs"]
        too_short = [{"from": "leaf0", "to": "leaf0"}]
        self.change_job(coverage="max",
                        programs=[firewall, {**sorter, "traffic": too_short, "unfinished": "drop"}])
        self.assertIn("'sorter' would drop", self.p4span(2, "plan", "job.json", "-o", "bundle"))


if __name__ == "__main__":
    unittest.main()
