"""Checks, frontiers and replanning, over REST and from the command line."""
import json
import sqlite3
import subprocess
import unittest
import xml.etree.ElementTree as xml

from client import EXAMPLE, ServiceTest
from measure import P4SPAN, ROOT


def network(*links):
    """Each link is two one-letter ids, or those with further attributes."""
    links = [(link, {}) if isinstance(link, str) else link for link in links]
    return {"nodes": [{"id": id} for id in sorted({id for ends, _ in links for id in ends})],
            "links": [{"source": a, "target": b, **rest} for (a, b), rest in links]}


# Only b has room on the cheapest path, and only x on the way round.
DETOUR = {
    "segments": [{"id": 0, "needs": {"stage": 1}}],
    "topology": network("ab", "bc", "ax", "xy", "yc", "cd"),
    "switches": {id: {"capacity": {"stage": 1}} for id in "bx"},
    "traffic": [{"from": "a", "to": "d"}],
}
# Each of three leaves may run the segment itself, or leave it to the hub.
STAR = {
    "segments": [{"id": 0, "needs": {"stage": 2}}],
    "topology": network("ah", "bh", "ch"),
    "capacity": {"stage": 2},
    "traffic": [{"from": ["a", "b", "c"], "to": "h"}],
}
STAR_FRONTIER = [(2, 2.0), (4, 1.667), (6, 1.0)]
CLASSIFIER = (EXAMPLE / "classifier.p4").read_text()
LINE = {
    "program": "classifier.p4",
    "files": {"classifier.p4": CLASSIFIER},
    "topology": network(*((ends, {"source_port": 2, "target_port": 1}) for ends in ("ab", "bc"))),
    "capacity": {"stage": 4, "memory": 4},
    "traffic": [{"from": "a", "to": "c"}],
    "unfinished": "drop",
}


def figures(frontier):
    return [(point["resource_units"], round(point["mean_hops"], 3)) for point in frontier["points"]]


class Checks(ServiceTest):
    def deploy(self, job):
        self.serve()
        self.path = f"/v1/jobs/{self.plan(job)['id']}/check"

    def check(self, **question):
        return self.ask(200, self.path, question).json

    def flaws(self, **changes):
        answer = self.check(changes=changes)
        self.assertEqual(answer["valid"], not answer["flaws"] and not answer["exposed"])
        return {(flaw["kind"], flaw.get("switch")) for flaw in answer["flaws"]}

    def test_an_exposed_pair_is_told_from_one_without_a_route(self):
        self.deploy(DETOUR)
        self.assertTrue(self.ask(200, self.path, method="POST").json["valid"])
        for down in ("a:b", "c:b", "b", "a:b#1"):
            answer = self.check(down=[down])
            self.assertFalse(answer["valid"])
            self.assertEqual(answer["exposed"], [{"from": "a", "to": "d", "path": list("axycd")}])
        answer = self.check(down=["c:d"])
        self.assertEqual((answer["valid"], answer["exposed"], answer["unrouted"]),
                         (True, [], [{"from": "a", "to": "d"}]))

    def test_every_failure_is_tried(self):
        self.deploy(DETOUR)
        failures = self.check(failures=True)["failures"]
        self.assertEqual((failures["links"], failures["switches"], failures["exposing"]), (6, 6, 3))
        effects = {effect.get("switch") or effect["link"]["source"] + effect["link"]["target"]:
                   (effect["exposed_count"], effect["unrouted_count"])
                   for effect in failures["effects"]}
        self.assertEqual(effects, {"ab": (1, 0), "bc": (1, 0), "b": (1, 0),
                                   "cd": (0, 1), "c": (0, 1)})
        self.assertEqual(self.check(failures="link", down=["x"])["failures"]["exposing"], 0)

    def test_a_bad_question_is_refused_with_its_cause(self):
        self.deploy(DETOUR)
        for question, cause in [({"down": ["a:c"]}, "'a:c' cannot be down"),
                                ({"dwon": []}, 'did you mean "down"'),
                                ({"down": [1]}, "must be a string"),
                                ({"failures": "links"}, '"link" or "switch"'),
                                ({"changes": {"gapp": 1}}, 'did you mean "gap"'),
                                ("[]", "a JSON object"), ("{", "not valid JSON")]:
            self.assertIn(cause, self.ask(422, self.path, question).json["detail"])
        self.ask(404, "/v1/jobs/absent/check", {})
        infeasible = self.plan({**DETOUR, "bar": {"0": "b"}})["id"]
        refusal = self.ask(422, f"/v1/jobs/{infeasible}/check", {})
        self.assertIn("no placement", refusal.json["detail"])

    def test_a_placement_is_held_to_todays_capacity_rules_and_scopes(self):
        self.deploy({**STAR, "weights": {"hops": 100}})
        segment = STAR["segments"][0]
        self.assertEqual(self.flaws(switches={"b": {"capacity": {"stage": 1}}}),
                         {("capacity", "b")})
        self.assertEqual(self.flaws(bar={"0": "c"}), {("rule", "c")})
        self.assertEqual(self.flaws(segments=[{**segment, "scope": "global"}]),
                         {("state", "b"), ("state", "c")})
        self.assertEqual(self.flaws(segments=[{**segment, "needs": {"stage": 1}}]), set())
        self.assertEqual(self.flaws(segments=[{**segment, "id": 1}]), {("segments", None)})

    def test_code_is_held_to_todays_ports_switches_and_settings(self):
        self.deploy(LINE)
        links = [(link["source"] + link["target"], link) for link in LINE["topology"]["links"]]
        self.assertEqual(self.flaws(), set())
        self.assertEqual(self.flaws(topology=network(*links, ("cd", {"source_port": 7}))),
                         {("port", "c"), ("program", "d")})
        self.assertEqual(self.flaws(topology=network("ab", "bc")), set())
        self.assertEqual(self.flaws(topology=network("ab", "bc", "bc")),
                         {("port", "b"), ("port", "c")})
        self.assertEqual(self.flaws(topology=network(*links, ("ah", {"source_port": 5}))
                                    | {"nodes": [*LINE["topology"]["nodes"],
                                                 {"id": "h", "role": "host"}]}), set())
        self.assertEqual(self.flaws(unfinished="forward"), {("settings", None)})
        self.assertEqual(self.flaws(cpu_port=9), {("settings", None)})
        smaller = CLASSIFIER.replace("stage, 3", "stage, 2")
        self.assertEqual(self.flaws(files={"classifier.p4": smaller}), {("segments", None)})
        entries = {"entries": "e.txt", "files": {"e.txt": (EXAMPLE / "entries.txt").read_text()}}
        self.assertEqual(self.flaws(**entries), {("segments", None)})
        self.assertEqual(self.flaws(files={"classifier.p4": f"// Reviewed.\n{CLASSIFIER}"}), set())
        backwards = self.check(changes={"traffic": [{"from": "c", "to": "a"}]})
        self.assertEqual(backwards["exposed_count"], 1)

    def test_a_pair_outside_the_traffic_counts_only_if_the_job_made_no_choice(self):
        topology = network("ab", "bc", "cd", "ax", ("xd", {"down": True}), "dh")
        topology["nodes"][4]["role"] = "host"
        job = {**LINE, "topology": topology, "traffic": [{"from": "a", "to": "c"}]}
        del job["unfinished"]
        self.deploy(job)
        self.assertEqual(self.flaws(), set())
        topology["links"][4]["down"] = False
        self.assertEqual(self.flaws(topology=topology), {("unfinished", None)})

    def test_a_detour_through_a_router_needs_the_header_inside_ip(self):
        topology = network("ab", "bc", "br", "rc")
        topology["nodes"][3]["programmable"] = False
        self.deploy({**LINE, "topology": topology})
        self.assertEqual([flaw["kind"] for flaw in self.check(down=["b:c"])["flaws"]], ["router"])
        answer = self.check(failures="link")
        self.assertEqual((answer["valid"], answer["failures"]["exposing"]), (True, 1))

    def test_each_program_is_checked_on_its_own_traffic_and_share(self):
        segments = DETOUR["segments"]
        programs = [{"name": "far", "segments": segments, "traffic": DETOUR["traffic"]},
                    {"name": "near", "segments": segments, "traffic": {"from": "x", "to": "y"}}]
        self.deploy({"programs": programs, "topology": DETOUR["topology"],
                     "switches": DETOUR["switches"]})
        self.assertEqual([pair["program"] for pair in self.check(down=["b"])["exposed"]], ["far"])
        programs[1]["share"] = {"stage": 0.5}
        self.assertEqual(self.flaws(programs=programs), {("capacity", "x")})

    def test_what_best_effort_left_out_is_not_held_against_it(self):
        self.deploy({**DETOUR, "coverage": "max", "traffic": {"from": ["a", "c"], "to": "d"}})
        self.assertEqual(self.check()["exposed"], [])
        self.assertEqual([pair["from"] for pair in self.check(down=["b"])["exposed"]], ["a"])
        self.assertEqual(self.check(changes={"coverage": "all"})["exposed_count"], 1)

    def test_a_plan_that_survives_passes_every_failure(self):
        self.deploy({**DETOUR, "survive": "link"})
        self.assertEqual(self.check(failures="link")["failures"]["exposing"], 0)


class Replanning(ServiceTest):
    def test_a_job_is_replanned_from_anothers_id(self):
        self.serve()
        first = self.plan(DETOUR)["id"]
        stored = self.ask(201, "/v1/topologies", network("bc", "ax", "xy", "yc", "cd")).json["id"]
        changed = {**DETOUR, "topology": f"stored:{stored}"}
        second = self.plan({**changed, "previous": first})
        diff = self.ask(200, second["diff"]).json
        self.assertEqual({id: change["new"]["segments"] for id, change in diff["switches"].items()},
                         {"x": [0]})
        self.assertEqual(self.ask(200, f"{second['diff']}?from={first}").json, diff)
        self.assertEqual(self.ask(200, second["plan"]).json["rollout"]["waves"], [["x"]])
        self.assertIn("diff", self.plan({**changed, "previous": f"job:{first}"}))
        self.ask(404, f"/v1/jobs/{first}/diff")
        self.ask(204, f"/v1/jobs/{first}", method="DELETE")
        self.assertTrue(self.ask(200, f"/v1/jobs/{second['id']}/check", {}).json["valid"])
        self.ask(404, f"{second['diff']}?from={first}")
        refusal = self.ask(422, "/v1/jobs", {**changed, "previous": first})
        self.assertIn("has a plan", refusal.json["detail"])

    def test_submit_sends_the_files_of_programs_and_the_previous_plan(self):
        url = f"http://127.0.0.1:{self.serve().port}"
        (self.folder / "inner").mkdir()
        (self.folder / "inner/all.p4").write_text("const bit<8> UNUSED = 1;\n")
        (self.folder / "outer.p4").write_text(CLASSIFIER + "#include <all.p4>\n")
        job = {key: LINE[key] for key in ("topology", "capacity", "traffic", "unfinished")}
        job["programs"] = [{"name": "only", "program": "outer.p4", "include_dirs": "inner"}]
        for bundle, changes in [("old", {}), ("new", {"previous": "old/plan.json"})]:
            (self.folder / "job.json").write_text(json.dumps({**job, **changes}))
            subprocess.run([P4SPAN, "submit", "job.json", "-o", bundle, "--server", url],
                           cwd=self.folder, check=True, capture_output=True)
        plan = json.loads((self.folder / "new/plan.json").read_text())
        self.assertEqual(plan["replan"]["reprogrammed"], [])


class Frontiers(ServiceTest):
    def test_each_point_of_a_frontier_can_be_planned(self):
        self.serve()
        job = self.ask(200, "/v1/jobs?kind=pareto&wait=200", STAR).json
        self.assertEqual((job["kind"], job["status"]), ("pareto", "optimal"))
        frontier = self.ask(200, job["frontier"]).json
        self.assertEqual(figures(frontier), STAR_FRONTIER)
        plans = [self.ask(200, self.plan({**STAR, **point["settings"]})["plan"]).json["metrics"]
                 for point in frontier["points"]]
        self.assertEqual(figures({"points": plans}), STAR_FRONTIER)
        self.ask(404, f"/v1/jobs/{job['id']}/plan")
        self.ask(400, "/v1/jobs?kind=frontier", STAR)

    def test_a_store_from_before_kinds_opens(self):
        (self.folder / "data").mkdir(exist_ok=True)
        store = sqlite3.connect(self.folder / "data" / "p4span.sqlite")
        store.executescript((ROOT / "web/store/schema_1.sql").read_text() + """
            CREATE TABLE p4span_schema (version bigint NOT NULL);
            INSERT INTO p4span_schema VALUES (1);
            INSERT INTO p4span_jobs (id, state, created_at) VALUES ('0', 'cancelled', 1);""")
        store.close()
        self.serve()
        self.assertEqual([job["kind"] for job in self.ask(200, "/v1/jobs").json["jobs"]], ["plan"])

    def test_a_preview_stores_nothing(self):
        self.serve()
        preview = self.ask(200, "/v1/topologies?preview=true", "fat-tree:4").json
        self.assertEqual(len(preview["nodes"]), 20)
        self.assertEqual(self.ask(200, "/v1/topologies").json["topologies"], [])


class Commands(ServiceTest):
    def run_p4span(self, status, *words):
        ending = subprocess.run([P4SPAN, *words], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(ending.returncode, status, ending.stderr)
        return ending.stdout + ending.stderr

    def test_check_exits_1_only_for_an_exposed_pair(self):
        (self.folder / "job.json").write_text(json.dumps(DETOUR))
        self.run_p4span(0, "plan", "job.json", "-o", "out")
        check = ("check", "job.json", "out/plan.json")
        self.assertEqual(self.run_p4span(0, *check), "The plan is valid.\n")
        self.assertIn("a > d by way of x, y, c", self.run_p4span(1, *check, "--down", "a:b"))
        self.assertIn("without a route", self.run_p4span(0, *check, "--down", "c:d"))
        self.assertIn("does not survive 3 failures", self.run_p4span(1, *check, "--failures"))
        answer = json.loads(self.run_p4span(1, *check, "--only", "switch", "--json"))
        self.assertEqual((answer["valid"], answer["failures"]["links"]), (True, 0))
        self.assertIn('"format" is missing', self.run_p4span(2, "check", "job.json", "job.json"))

    def test_a_damaged_plan_is_refused_at_its_line(self):
        (self.folder / "job.json").write_text(json.dumps(LINE))
        self.run_p4span(0, "plan", "job.json", "-o", "out")
        text = (self.folder / "out/plan.json").read_text()
        for old, new, cause in [('"format": 1', '"format": 99', "later release"),
                                ('{"segments": [1]', '{"segments": [7]', "no segment 7"),
                                ('"port":1', '"port":"1"', "whole number"),
                                ('"unrouted": []', '"unrouted": [}', "not valid JSON")]:
            (self.folder / "bad.json").write_text(text.replace(old, new, 1))
            line = text[:text.index(old)].count("\n") + 1
            self.assertRegex(self.run_p4span(2, "check", "job.json", "bad.json"),
                             f"bad.json:{line}:.*{cause}")

    def test_pareto_writes_a_plot_and_a_valid_bundle_for_each_point(self):
        (self.folder / "job.json").write_text(json.dumps(STAR))
        table = self.run_p4span(0, "pareto", "job.json", "-o", "out", "--plot", "plot.svg")
        self.assertIn("3 plans. That is the whole frontier.", table)
        self.assertEqual(len(xml.parse(self.folder / "plot.svg").findall("{*}circle")), 3)
        names = [f"out/units-{units}/plan.json" for units, _ in STAR_FRONTIER]
        plans = [json.loads((self.folder / name).read_text())["metrics"] for name in names]
        self.assertEqual(figures({"points": plans}), STAR_FRONTIER)
        for name in names:
            self.run_p4span(0, "check", "job.json", name)
        (self.folder / "job.json").write_text(json.dumps({**STAR, "capacity": {"stage": 1}}))
        self.assertIn("There is no plan.", self.run_p4span(3, "pareto", "job.json"))


if __name__ == "__main__":
    unittest.main()
