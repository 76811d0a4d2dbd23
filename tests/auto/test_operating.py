"""Checks, diffs and replans of deployed bundles, as their operator reads them."""
import json
import unittest

from bundles import ROOT, BundleTest

NAMES = ["Galacia", "Aragon", "Murcia"]
NUMBERED = {"nodes": [{"id": id, "label": label} for id, label in enumerate(NAMES)],
            "links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}]}


class Operating(BundleTest):
    def replan(self, status=0, **changes):
        self.change_job(previous="bundle", **changes)
        return self.p4span(status, "plan", "job.json", "-o", "new")

    def model(self, version, **options):
        file = ["xgboost3-8.json", "lightgbm3-8.txt"][version > 0]
        return {"file": str(ROOT / "tests/models/fixtures" / file), "bits": 8, "version": version,
                "bounds": {"trees": 10, "depth": 3}, **options}

    def plan_model(self):
        self.plan("forest", model=self.model(0), topology="clos:1,1,1", forwarding=None,
                  capacity={"stage": 9, "memory": 8}, unfinished="forward", switches=None,
                  traffic=[{"from": "role:edge", "to": "role:core"}])

    def test_a_model_on_standby_rolls_out_by_its_own_steps(self):
        self.plan_model()
        self.assertIn("can be misread", self.replan(model=self.model(1)))
        steps = "leave its _even tables as they are"
        self.assertIn(steps, self.replan(model=self.model(1, standby=True)))
        self.assertEqual(self.read_json("new/plan.json")["rollout"]["status"], "safe")
        self.assertIn(steps, self.p4span(0, "diff", "bundle", "new"))
        self.assertNotIn("stand", self.p4span(0, "diff", "new", "new"))

    def test_a_model_that_cannot_stand_by_is_refused(self):
        self.plan_model()
        skipping = self.model(2, standby=True)
        self.assertIn("would overwrite the _even", self.replan(2, model=skipping))
        larger = self.model(1, standby=True, bounds={"trees": 11, "depth": 3})
        self.assertIn("needs another program", self.replan(2, model=larger))

    def test_a_replan_counts_reloads_as_diff_does(self):
        self.plan("classifier")
        self.edit("classifier.p4", "<v1model.p4>", "<v1model.p4>\nconst bit ONE = 1;")
        summary = self.replan()
        self.assertIn("Reprogrammed: 0 switches", summary)
        changes = self.p4span(0, "diff", "bundle", "new").splitlines()[0]
        self.assertIn("with a pipeline reload", changes)
        self.assertIn(changes, summary)

    def test_a_batch_takes_the_previous_bundle_along(self):
        self.plan("classifier")
        self.change_job(previous="bundle")
        (self.folder / "batch.json").write_text('{"jobs": ["job.json"]}')
        self.p4span(0, "batch", "batch.json", "-o", "results")
        self.edit_plan(lambda plan: plan.update(format=99))
        self.assertIn("later release", self.p4span(1, "batch", "batch.json", "-o", "results"))

    def test_a_check_says_what_the_header_takes(self):
        self.plan_model()
        self.change_job(switches={"*": {"capacity": {"stage": 2}}})
        self.assertIn("has 1 after the header's 1", self.p4span(1, "check", "job.json", "bundle"))
        self.assertIn("left after the header's 1 stage", self.replan(3))

    def test_numbered_switches_go_by_their_labels(self):
        self.use("classifier", program=None, entries=None, forwarding=None, unfinished=None,
                 switches=None, topology=NUMBERED, capacity={"stage": 1},
                 segments=[{"id": 0, "needs": {"stage": 1}}],
                 traffic=[{"from": "Galacia", "to": "Murcia"}])
        self.assertIn("1 switch: Galacia (0)", self.p4span(0, "plan", "job.json", "-o", "bundle"))
        self.assertIn("Aragon (1):Murcia (2)",
                      self.p4span(0, "check", "job.json", "bundle", "--failures"))
        self.change_job(switches={"Galacia": {"capacity": {"stage": 0}}})
        self.assertIn("'Galacia (0)' uses 1", self.p4span(1, "check", "job.json", "bundle"))
        self.assertIn("Galacia (0), Aragon (1)", self.replan())
        self.assertEqual(self.read_json("new/plan.json")["rollout"]["waves"], [["1"], ["0"]])
        self.assertIn("Aragon (1)", self.p4span(0, "diff", "bundle", "new"))
        self.assertIn("Giving Aragon (1) 1 more", self.replan(
            3, segments=[{"id": 0, "needs": {"stage": 2}}], bar={"0": ["Murcia"]}))

    def test_an_edit_to_any_of_several_equal_files_keeps_the_bundle(self):
        self.plan("forest", entries_format="p4runtime")
        files = sorted((self.folder / "bundle/switches").glob("edge*.txt"))
        self.assertLess(len({file.read_text() for file in files}), len(files) / 3)
        self.assertNotIn("is kept", self.p4span(0, "plan", "job.json", "-o", "bundle"))
        for file in files[::6]:
            file.write_text(file.read_text() + "# mine\n")
            self.assertIn(file.name, self.p4span(0, "plan", "job.json", "-o", "bundle"))

    def test_a_long_list_of_effects_is_cut_short(self):
        self.use("classifier", program=None, entries=None, forwarding=None, unfinished=None,
                 switches=None, topology="leaf-spine:1,10001", capacity={"stage": 1},
                 segments=[{"id": 0, "needs": {"stage": 1}}],
                 traffic=[{"from": "role:leaf", "to": "role:spine"}])
        self.plan()
        check = json.loads(self.p4span(0, "check", "job.json", "bundle", "--only=link", "--json"))
        failures = check["failures"]
        self.assertEqual((failures["effect_count"], len(failures["effects"])), (10001, 10000))

    def test_many_independent_segments_can_move_along_one_path(self):
        count = 24
        ids = [f"s{index}" for index in range(2 * count)]
        line = {"nodes": [{"id": id} for id in ids],
                "links": [{"source": a, "target": b} for a, b in zip(ids, ids[1:])]}
        self.plan("classifier", program=None, entries=None, forwarding=None, unfinished=None,
                  switches=None, topology=line, capacity={"stage": 1},
                  segments=[{"id": id, "needs": {"stage": 1}} for id in range(count)],
                  traffic=[{"from": ids[0], "to": ids[-1]}], pin=dict(enumerate(ids[:count])))
        self.replan(pin=dict(enumerate(ids[count:])))
        rollout = self.read_json("new/plan.json")["rollout"]
        self.assertEqual(rollout["status"], "safe")
        wave = {id: index for index, members in enumerate(rollout["waves"]) for id in members}
        for old, new in zip(ids[:count], ids[count:]):
            self.assertLess(wave[new], wave[old])

    def plan_with_automatic_cuts(self):
        self.use("classifier", auto_slice="Classify", capacity={"stage": 2, "memory": 1})
        program = self.folder / "classifier.p4"
        lines = program.read_text().splitlines(keepends=True)
        program.write_text("".join(line for line in lines if "@!" not in line))
        self.plan()

    def test_larger_switches_keep_the_deployed_cuts(self):
        self.plan_with_automatic_cuts()
        self.change_job(capacity={"stage": 4, "memory": 1})
        self.p4span(0, "check", "job.json", "bundle")
        self.verify(0)
        self.assertIn("No switch changes", self.replan())
        self.edit("classifier.p4", "majority.apply();", "if (hdr.ipv4.ttl > 1) majority.apply();")
        self.p4span(1, "check", "job.json", "bundle")

    def test_smaller_switches_fail_the_check_and_get_new_cuts(self):
        self.plan_with_automatic_cuts()
        self.change_job(capacity={"stage": 4, "memory": 1})
        self.plan()
        self.change_job(capacity={"stage": 2, "memory": 1})
        flaws = self.p4span(1, "check", "job.json", "bundle")
        self.assertIn("uses 3 stage", flaws)
        self.assertNotIn("segment", flaws)
        self.replan()
        self.assertEqual(len(self.read_json("new/plan.json")["segments"]), 3)

    def test_cuts_out_of_order_are_refused(self):
        self.plan_with_automatic_cuts()
        self.edit_plan(lambda plan: plan["programs"][0]["auto_cuts"].update(starts=[0, 2, 1]))
        self.assertIn('"starts"', self.p4span(2, "check", "job.json", "bundle"))


if __name__ == "__main__":
    unittest.main()
