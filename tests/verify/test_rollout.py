"""From one bundle to the next: the diff, the header's version, and the order of the switches."""
import json
import unittest

from bundles import BundleTest


def line(names, **stages):
    """Switches in a row, each with room for one of the classifier's segments unless stated."""
    return {"nodes": [{"id": name, "capacity": {"stage": stages.get(name, 4)}} for name in names],
            "links": [{"source": a, "source_port": 2, "target": b, "target_port": 1}
                      for a, b in zip(names, names[1:])]}


class Replanned(BundleTest):
    def start(self, example, **changes):
        self.use(example, **changes)
        self.p4span(0, "plan", "job.json", "-o", "old")
        self.change_job(previous="old/plan.json")

    def start_on_line(self, **stages):
        self.start("classifier", topology=line("abcde", **stages), forwarding=None,
                   traffic=[{"from": "a", "to": "e"}])

    def replan(self, **changes):
        self.change_job(**changes)
        self.plan()
        return self.read_json("bundle/plan.json")["rollout"]

    def diff(self):
        return json.loads(self.p4span(0, "diff", "old", "bundle", "--json"))

    def changes(self):
        return {name: switch["change"] for name, switch in self.diff()["switches"].items()}

    def versions(self):
        return [self.read_json(f"{name}/plan.json")["header_version"] for name in ("old", "bundle")]


class Diff(Replanned):
    def test_nothing_changes(self):
        self.start("classifier")
        self.assertEqual(self.replan()["waves"], [])
        self.assertEqual(self.p4span(0, "diff", "old", "bundle"), "No switch changes.\n")

    def test_new_entries_need_no_reload(self):
        self.start("classifier")
        self.edit("entries.txt", "tree_b vote 3&&&3 0&&&0 => 3 2", "tree_b vote 3&&&3 0&&&0 => 2 2")
        self.assertEqual(self.replan()["waves"], [["agg0", "agg1"]])
        self.assertEqual(self.changes(), {"agg0": "entries", "agg1": "entries"})
        self.assertEqual(self.diff()["edited_segments"], [1])
        self.assertIn("no one program to be compared with", self.verify(2, "--from", "old"))

    def test_a_reload_names_the_registers_that_it_loses(self):
        self.start("heavy-hitters")
        self.edit("heavy-hitters.p4", "0xFFFFFFFF", "0xFFFFFFF0")
        self.replan()
        self.assertEqual(self.changes(), {"agg": "reload"})
        self.assertRegex(self.p4span(0, "diff", "old", "bundle"),
                         r"agg +reload; loses registers Police.first_row.bytes\n")

    def test_the_plans_alone_are_enough(self):
        self.start_on_line(d=0, e=0)
        self.replan(topology=line("abcef", b=0), traffic=[{"from": "a", "to": "f"}])
        expected = self.p4span(0, "diff", "old", "bundle")
        self.assertRegex(expected, r"f +added\n +d +removed\n")
        for name in "old", "bundle":
            (self.folder / name / "plan.json").rename(self.folder / f"{name}.json")
        self.assertEqual(self.p4span(0, "diff", "old.json", "bundle.json"), expected)
        self.assertIn("plan.json", self.p4span(2, "diff", "old", "bundle"))

    def test_a_plan_without_digests_reloads_everything(self):
        self.start("classifier")
        self.plan()
        self.edit_plan(lambda plan: plan.pop("digests"))
        self.assertEqual(self.diff()["counts"]["reload"], 6)


class Version(Replanned):
    def test_a_layout_that_still_suits_is_kept(self):
        self.start_on_line(d=0, e=0)
        self.replan(topology=line("abcde", a=12, b=0, c=0), capacity={"memory": 12})
        old, new = self.read_json("old/plan.json"), self.read_json("bundle/plan.json")
        self.assertEqual(new["switches"]["a"]["segments"], [0, 1, 2])
        self.assertEqual(new["header"], old["header"])
        self.assertEqual(*self.versions())
        self.assertEqual(set(self.changes()), set("abc"))
        program = new["switches"]["d"]["program"]
        self.assertEqual((self.folder / "old" / program).read_text(),
                         (self.folder / "bundle" / program).read_text())
        self.verify(0, "--from", "old")

    def test_a_new_layout_has_a_new_version_and_no_safe_order(self):
        self.start("classifier", topology=line("abc", a=12), forwarding=None,
                   capacity={"memory": 12}, traffic=[{"from": "a", "to": "c"}])
        rollout = self.replan(topology=line("abc"))
        self.assertNotEqual(*self.versions())
        self.assertEqual((rollout["status"], rollout["waves"]), ("none", [list("abc")]))
        self.assertIn("layout changes", rollout["reason"])
        self.assertEqual(rollout["disrupted"],
                         [{"from": "a", "to": "c", "program": "program", "fate": "dropped"}])
        self.assertIn("only these switches new: a.", self.verify(1, "--from", "old"))

    def test_unrelated_bundles_differ(self):
        versions = set()
        for example in "classifier", "firewall", "heavy-hitters", "router-firewall":
            self.plan(example)
            versions.add(self.read_json("bundle/plan.json")["header_version"])
        self.assertEqual(len(versions), 4)


class Order(Replanned):
    def test_segments_move_down_the_line_from_its_end(self):
        self.start_on_line(d=0, e=0)
        rollout = self.replan(topology=line("abcde", b=0, e=0))
        self.assertEqual((rollout["status"], rollout["waves"]), ("safe", [["d"], ["c"], ["b"]]))
        self.assertIn("2 half-finished states of 3 waves", self.verify(0, "--from", "old"))

        self.edit_plan(lambda plan: plan["rollout"]["waves"].reverse())
        report = self.verify(1, "--from", "old")
        self.assertIn("only these switches new: b.\nFailed: segment 1 never runs", report)
        self.edit_plan(lambda plan: plan["rollout"]["waves"].pop())
        self.assertIn("'d' changes but is in no wave", self.verify(2, "--from", "old"))

    def test_two_edited_segments_must_not_mix(self):
        self.start("heavy-hitters")
        self.edit("heavy-hitters.p4", "COLUMNS = ", "COLUMNS = 1 + ")
        rollout = self.replan()
        self.assertEqual((rollout["status"], rollout["disrupted"][0]["fate"]), ("none", "misread"))

    def test_a_segment_must_not_mix_with_the_edited_source_of_its_input(self):
        self.start("heavy-hitters")
        self.edit("heavy-hitters.p4", "SCAVENGER; }", "SCAVENGER + 1; }")
        self.assertEqual(self.replan()["status"], "safe")
        self.edit("heavy-hitters.p4", "meta.zone = zone;", "meta.zone = zone + 1;")
        self.assertEqual(self.replan()["status"], "none")
        self.edit("heavy-hitters.p4", "SCAVENGER + 1; }", "SCAVENGER; }")
        self.assertEqual(self.replan()["status"], "safe")

    def test_a_path_that_was_not_served_is_owed_nothing(self):
        self.start("classifier", traffic=[{"from": "edge0", "to": "gateway"}])
        rollout = self.replan(traffic=[{"from": "role:edge", "to": "gateway"}])
        self.assertEqual((rollout["status"], rollout["unserved_count"]), ("safe", 2))
        self.verify(0, "--from", "old")

    def test_old_switches_keep_their_routes(self):
        self.start("router-firewall")
        topology = self.read_json("job.json")["topology"]
        del topology["links"][2]
        self.assertEqual(self.replan(topology=topology)["status"], "safe")
        self.assertEqual(set(self.changes().values()), {"entries"})
        self.verify(0, "--from", "old")

    def test_both_ends_of_a_new_link_learn_of_it(self):
        self.start_on_line(d=0, e=0)
        topology = line("abcde", d=0, e=0)
        topology["links"].append({"source": "c", "source_port": 5, "target": "e", "target_port": 5})
        rollout = self.replan(topology=topology)
        self.assertEqual(self.changes(), {"c": "entries", "e": "entries"})
        self.assertEqual(rollout["waves"], [["e"], ["c"]])

    def test_a_bundle_without_a_rollout(self):
        self.plan("classifier")
        self.assertIn('give the job "previous"', self.verify(2, "--from", "bundle"))


if __name__ == "__main__":
    unittest.main()
