"""Jobs whose programs have no cuts or no needs of their own."""
import re
import unittest

from bundles import BundleTest

MARKER_LINE = re.compile(r" *// @!.*\n")


class Auto(BundleTest):
    def use_without_markers(self, is_auto=True, **changes):
        self.use("classifier", **changes)
        self.program = self.folder / "classifier.p4"
        text = MARKER_LINE.sub("", self.program.read_text())
        if is_auto:
            text = text.replace("service_feature.apply", "// @!auto!@\nservice_feature.apply")
            text = text.replace("majority.apply();", "majority.apply();\n// @!end!@")
        self.program.write_text(text)

    def planned(self):
        self.plan()
        return self.read_json("bundle/plan.json")

    def test_smaller_switches_get_more_segments(self):
        for stages, segments in [(4, 1), (3, 2), (2, 3)]:
            self.use_without_markers(capacity={"stage": stages, "memory": 1}, verify=True)
            self.assertEqual(len(self.planned()["segments"]), segments)

    def test_switches_that_hold_only_the_header_hold_no_segment(self):
        self.use_without_markers(capacity={"stage": 1, "memory": 1})
        self.p4span(3, "plan", "job.json", "-o", "bundle")

    def test_a_control_s_name_is_enough(self):
        self.use_without_markers(False, auto_slice="Classify", capacity={"stage": 3}, verify=True)
        plan = self.planned()
        self.assertEqual([segment["needs"].keys() for segment in plan["segments"]],
                         [{"stage"}] * 2)
        self.assertIn("stays unmarked", " ".join(plan["notes"]))

    def test_it_works_over_a_base(self):
        self.use_without_markers(False, auto_slice="Classify", capacity={"stage": 3}, verify=True,
                                 base="builtin:l2", forwarding=None)
        self.assertEqual(len(self.planned()["segments"]), 2)

    def test_saved_markers_give_the_same_plan_and_keep_the_file_s_form(self):
        self.use_without_markers(capacity={"stage": 3, "memory": 1})
        self.program.write_text(self.program.read_text(), encoding="utf-8-sig", newline="\r\n")
        before = self.planned()
        self.p4span(0, "slice", "job.json", "--write")
        saved = self.program.read_bytes()
        self.assertTrue(saved.startswith(b"\xef\xbb\xbf"))
        self.assertEqual(saved.count(b"\n"), saved.count(b"\r\n"))
        self.assertEqual((saved.count(b"@!slice"), saved.count(b"@!auto")), (2, 0))
        after = self.planned()
        self.assertEqual((after["cost"], after["segments"]), (before["cost"], before["segments"]))
        self.assertIn("no automatic cuts", self.p4span(2, "slice", "job.json", "--write"))

    def test_markers_are_saved_in_all_the_files_or_in_none(self):
        self.use_without_markers(capacity={"stage": 2}, files={"last.p4": "majority.apply();"})
        self.edit("classifier.p4", "majority.apply();", '\n#include "last.p4"')
        before = self.program.read_bytes()
        self.assertIn("program on disk", self.p4span(2, "slice", "job.json", "--write"))
        self.assertEqual(self.program.read_bytes(), before)

    def test_without_a_job_the_segments_are_as_small_as_can_be_unless_stages_are_given(self):
        self.use_without_markers()
        self.assertIn("Segment 2", self.p4span(0, "slice", "classifier.p4"))
        self.assertNotIn("Segment 1", self.p4span(0, "slice", "classifier.p4", "--stages", "4"))

    def test_an_estimate_needs_a_resource_that_it_knows(self):
        self.use_without_markers(capacity={"slots": 9})
        self.assertIn("no resource marker", self.p4span(2, "plan", "job.json", "-o", "bundle"))


if __name__ == "__main__":
    unittest.main()
