"""What each route takes and gives."""
import base64
import io
import json
import random
import re
import subprocess
import tarfile
import unittest

from client import EXAMPLE, ServiceTest, example_files, example_job, form
from measure import P4SPAN
from service_rig import FOREST, FOREST_COST, eventually

LINE = b"""graph [ node [ id 0 label "a" ] node [ id 1 label "b" ] edge [ source 0 target 1 ] ]"""


class Results(ServiceTest):
    def test_the_bundle_is_the_one_that_the_command_line_writes(self):
        out = self.folder / "out"
        subprocess.run([P4SPAN, "plan", EXAMPLE / "job.json", "-o", out], check=True,
                       stdout=subprocess.DEVNULL)
        written = {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*")
                   if path.is_file()}
        self.serve("--workers", "1")
        job = self.plan(example_job())
        packed = self.ask(200, job["bundle"]).body
        with tarfile.open(fileobj=io.BytesIO(packed)) as bundle:
            self.assertEqual({file.name: bundle.extractfile(file).read() for file in bundle},
                             written)
        self.assertEqual(self.ask(200, job["plan"]).body, written["plan.json"])
        for name, content in written.items():
            self.assertEqual(self.ask(200, f"/v1/jobs/{job['id']}/files/{name}").body, content)
        self.ask(404, f"/v1/jobs/{job['id']}/files/../p4span.sqlite")
        self.assertEqual(packed[4:8], bytes(4))  # gzip's time stamp
        self.plan(FOREST)  # a runner keeps nothing from one job to the next
        self.assertEqual(self.ask(200, self.plan(example_job())["bundle"]).body, packed)

    def test_a_job_gives_back_its_text_and_its_network(self):
        self.serve()
        text = json.dumps(FOREST, indent=3).encode()
        path = self.submit(text)
        self.assertEqual(self.ask(200, f"{path}/job").body, text)
        nodes = self.ask(200, f"{path}/topology?wait=200").json["nodes"]
        self.assertEqual([node["capacity"] for node in nodes], [FOREST["capacity"]] * 33)

    def test_an_infeasible_job_is_done(self):
        self.serve()
        job = self.plan({**FOREST, "capacity": {"stage": 1, "memory": 1}})
        self.assertEqual((job["state"], job["status"]), ("done", "infeasible"))
        self.assertEqual(self.ask(200, job["plan"]).json["reason"], job["reason"])

    def test_a_running_job_shows_its_cost_and_bound(self):
        self.serve()
        path = self.start_slow_job()
        eventually(lambda: self.ask(200, path).json["progress"].get("cost"))
        progress = self.ask(200, path).json["progress"]
        self.assertLessEqual(progress["lower_bound"], progress["cost"])
        self.ask(409, f"{path}/plan")

    def test_errors_have_their_place(self):
        self.serve()
        self.assertEqual(self.ask(400, "/v1/jobs", '{\n"gap" 1}').json["line"], 2)
        problem = self.ask(422, "/v1/jobs", '{\n  "gapp": 1}').json
        self.assertEqual((problem["file"], problem["column"]), ("job.json", 3))
        job = self.plan(example_job(program="x.p4", files={"x.p4": "\n\nconst bit<8> = 1;"}))
        self.assertEqual((job["error"]["file"], job["error"]["line"]), ("x.p4", 3))
        self.assertEqual(self.ask(422, f"/v1/jobs/{job['id']}/plan").json, job["error"])


class Forms(ServiceTest):
    def setUp(self):
        super().setUp()
        self.serve()

    def test_a_form_gives_the_same_bundle_as_json(self):
        files = example_files()
        job = json.loads((EXAMPLE / "job.json").read_text())
        topology = json.dumps(job.pop("topology"))
        request = form(("job", "j.json", json.dumps({**job, "program": "replaced.p4"})),
                       ("program", "classifier.p4", files.pop("classifier.p4")),
                       ("entries", "entries.txt", files.pop("entries.txt")),
                       ("topology", "net.json", topology),
                       ("routes/agg0.txt", "other.txt", files.pop("routes/agg0.txt")),
                       *(("files", name, text) for name, text in files.items()))
        self.assertEqual(self.ask(200, self.plan(**request)["bundle"]).body,
                         self.ask(200, self.plan(example_job())["bundle"]).body)

    def test_a_models_file_keeps_the_jobs_options_for_it(self):
        job = {**FOREST, "model": {"file": "old.json", "bits": 8}}
        del job["segments"]
        path = self.submit(**form(("job", json.dumps(job)), ("model", "new.json", "{}")))
        self.assertEqual(self.ask(200, f"{path}/job").json["model"],
                         {"file": "new.json", "bits": 8})

    def test_values_alone_make_a_job_as_any_client_writes_them(self):
        request = form(*((key, value if isinstance(value, str) else json.dumps(value))
                         for key, value in FOREST.items()), ("model", "", b""))
        self.assertEqual(self.plan(**request)["cost"], FOREST_COST)
        again = form(("job", json.dumps(FOREST)))
        again["headers"]["Idempotency-Key"] = "k"
        self.assertEqual(self.submit(**again), self.submit(**again))
        unquoted = re.sub(rb'name="(\w+)"', rb"name=\1", request["body"])
        for kind in ('boundary="B0"', "boundary=B0; charset=utf-8", "charset=UTF-8;boundary=B0"):
            job = self.plan(unquoted, headers={"Content-Type": f"multipart/form-data; {kind}"})
            self.assertEqual(job["cost"], FOREST_COST)

    def test_parts_leave_the_jobs_own_members_in_place(self):
        chance = random.Random(1)
        members = {**FOREST, "gap": 0.5, "files": {"é.txt": 'a "}: ,'}, "min_switches": -1}
        for _ in range(30):
            job = dict(chance.sample(list(members.items()), len(members)))
            text = json.dumps(job, indent=chance.choice([None, 0, 2]), ensure_ascii=False).encode()
            alone = self.ask(422, "/v1/jobs", text).json
            parts = [("job", text), ("gap", "0"), ("files", "b.txt", "b")]
            self.assertEqual(self.ask(422, "/v1/jobs", **form(*parts)).json, alone)
            path = self.submit(**form(*parts, ("min_switches", "1")))
            self.assertEqual(self.ask(200, f"{path}/job").json,
                             {**job, "gap": 0, "min_switches": 1,
                              "files": {**job["files"], "b.txt": "b"}})

    def test_binary_files_survive(self):
        for length in range(4):
            content = bytes(range(256)) + b"\r\n--B\r\n\r\n" + bytes(length)
            path = self.submit(**form(("job", json.dumps(FOREST)), ("file", "m.onnx", content)))
            kept = self.ask(200, f"{path}/job").json["files"]["m.onnx"]
            self.assertEqual(base64.b64decode(kept["base64"], validate=True), content)
            self.assertEqual(self.ending(path)["state"], "done")

    def test_a_program_that_is_not_utf8_reaches_the_bundle_as_it_is(self):
        job = example_job()
        program = job["files"].pop("classifier.p4").encode()
        for padding in range(3):
            comment = b"// Z\xfcrich" + b"!" * padding
            ended = self.plan(**form(("job", json.dumps(job)),
                                     ("program", "classifier.p4", program + comment)))
            name = self.ask(200, ended["plan"]).json["switches"]["edge0"]["program"]
            self.assertIn(comment, self.ask(200, f"/v1/jobs/{ended['id']}/files/{name}").body)
        self.ask(422, "/v1/jobs", {**FOREST, "files": {"a": {"base64": "a b"}}})

    def test_broken_forms_are_refused(self):
        whole = form(("job", json.dumps(FOREST)), ("files", "a.txt", "a"))
        for length in range(0, len(whole["body"]) - 2, 7):
            self.ask(400, "/v1/jobs", whole["body"][:length], headers=whole["headers"])
        self.ask(400, "/v1/jobs", whole["body"], headers={"Content-Type": "multipart/form-data"})
        self.ask(400, "/v1/jobs", **form(("file", "a", "1"), ("program", "a", "2")))
        self.ask(400, "/v1/jobs", **form(("job", "{}"), ("job", "{}")))
        problem = self.ask(400, "/v1/jobs", **form(("capacity", "{stage: 1}"))).json
        self.assertEqual(problem["file"], "capacity")
        problem = self.ask(422, "/v1/jobs", **form(("programm", "x.p4", ""))).json
        self.assertIn('did you mean "program"', problem["detail"])


class Topologies(ServiceTest):
    def test_a_stored_file_is_shown_and_can_be_planned(self):
        self.serve()
        for path, request in [("", {"body": LINE}), ("?name=line.gml", {"body": LINE}),
                              ("", form(("topology", "line.gml", LINE)))]:
            reply = self.ask(201, f"/v1/topologies{path}", **request)
            network = self.ask(200, reply.headers["Location"]).json
            self.assertEqual([node["label"] for node in network["nodes"]], ["a", "b"])
            self.assertEqual({key: reply.json[key] for key in network}, network)
            job = self.plan({**FOREST, "topology": f"stored:{reply.json['id']}",
                             "traffic": [{"from": "a", "to": "b"}]})
            self.assertEqual(job["status"], "optimal")

    def test_bad_topologies_are_not_stored(self):
        self.serve()
        problem = self.ask(422, "/v1/topologies?name=net.json", '{\n"nodes" []}').json
        self.assertEqual((problem["file"], problem["line"]), ("net.json", 2))
        for body in ("", "fat-tree:3", bytes(range(256))):
            self.ask(422, "/v1/topologies", body)
        self.assertEqual(self.ask(200, "/v1/topologies").json["topologies"], [])
        problem = self.ask(422, "/v1/jobs", {**FOREST, "topology": "stored:none"}).json
        self.assertIn("no stored topology", problem["detail"])


class Surroundings(ServiceTest):
    def test_bad_requests_get_problems(self):
        self.serve()
        for path in ("/v2/jobs", "/v1/jobs/", "/v1/jobs//plan", "/v1/jobs/none/job", "/../log"):
            self.ask(404, path)
        for query in ("?limit=0", "?after=x", "/none?wait=soon", "/none?wait=nan"):
            self.ask(400, f"/v1/jobs{query}")
        for body in ("", "[" * 100000, b"\xff\xfe{\0}\0"):
            self.ask(400, "/v1/jobs", body)
        self.assertEqual(self.ask(405, "/v1/jobs", method="PUT").headers["Allow"], "POST, GET")
        self.assertEqual(self.ask(200, "/healthz", method="HEAD").body, b"")

    def test_a_parameter_that_would_be_ignored_is_refused(self):
        self.serve()
        self.ask(400, "/v1/jobs?state=failed")
        self.ask(400, "/v1/jobs?%ff")
        self.ask(200, "/v1/jobs?limit=1&")

    def test_the_page_comes_with_a_strict_policy(self):
        self.serve()
        reply = self.ask(200, "/")
        self.assertEqual(reply.headers.get_content_type(), "text/html")
        self.assertIn("default-src 'none'", reply.headers["Content-Security-Policy"])
        self.assertNotIn("unsafe", reply.headers["Content-Security-Policy"])

    def test_requests_are_logged_and_counted(self):
        self.serve("--workers", "1")
        self.plan(FOREST)
        self.ask(404, "/a%0Atime=%22b")
        eventually(lambda: self.log.read_text().count("event=request") == 2)
        self.assertIn(r'path="/a\u000atime=\u0022b" status=404', self.log.read_text())
        expected = {'p4span_jobs{state="done"} 1', 'p4span_job_runs_total{outcome="done"} 1',
                    'p4span_workers{state="idle"} 1', 'p4span_http_request_duration_seconds_count'
                    '{method="POST",route="/v1/jobs",status="200"} 1'}
        eventually(lambda: expected < set(self.ask(200, "/metrics").body.decode().splitlines()))


if __name__ == "__main__":
    unittest.main()
