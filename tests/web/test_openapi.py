"""The OpenAPI document keeps in step with the routes, the job's reader, plans and the manual."""
import json
import re
import unittest

from client import OPENAPI, ServiceTest, example_job, jsonschema, validate
from measure import ROOT
from service_rig import FOREST

SCHEMAS = OPENAPI["components"]["schemas"]


def keys_of(schema):
    return set(SCHEMAS[schema]["properties"])


def documented(page, start, end):
    """The keys in the first column of the tables between two places."""
    text = (ROOT / "docs" / page).read_text().split(start)[1].split(end)[0]
    return set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|[^|]*", text, re.MULTILINE))))


class Document(ServiceTest):
    def keys_offered(self, job):
        detail = self.ask(422, "/v1/jobs", job).json["detail"]
        return set(detail.split("the keys here are ")[1].split(", "))

    def test_it_has_every_route(self):
        self.serve()
        self.assertEqual(self.ask(200, "/openapi.json").json, OPENAPI)
        table = (ROOT / "web" / "http" / "routes.c").read_text()
        self.assertEqual(set(re.findall(r'^    \{"([A-Z]+)", "(.+?)"', table, re.MULTILINE)),
                         {(method.upper(), path) for path, methods in OPENAPI["paths"].items()
                          for method in methods})

    def test_it_has_the_keys_that_a_job_may_have(self):
        self.serve()
        self.assertEqual(self.keys_offered({"?": 1}), keys_of("JobFile"))
        self.assertEqual(self.keys_offered({"programs": [{"?": 1}]}), keys_of("Program"))
        self.assertEqual(documented("job.md", "## Keys", "## Selectors"), keys_of("JobFile"))

    def test_its_choices_are_those_that_a_job_may_make(self):
        self.serve()
        for key, schema in SCHEMAS["JobFile"]["properties"].items():
            if "enum" in schema:
                reply = self.ask(None, "/v1/jobs?wait=200", example_job(**{key: "?"})).json
                offered = set(re.findall(r'"(\w+)"', reply.get("error", reply)["detail"])) - {key}
                self.assertEqual(offered, set(schema["enum"]))

    def test_it_has_the_keys_of_a_plan(self):
        self.assertLessEqual(documented("plan.md", "| key | present |", "### Header fields"),
                             keys_of("Plan") | keys_of("Segment") | keys_of("PlannedSwitch"))
        self.serve()
        for job in (example_job(entries_format="p4runtime", verify=True, coverage="max"),
                    {**FOREST, "capacity": {"stage": 1, "memory": 1}}):
            plan = self.ask(200, self.plan(job)["plan"]).json
            self.assertLessEqual(set(plan), keys_of("Plan"))
            self.assertLessEqual(set().union(*plan["switches"].values()), keys_of("PlannedSwitch"))

    def test_the_examples_fit_it(self):
        for path in ROOT.glob("examples/*/job.json"):
            validate(json.loads(path.read_text()), SCHEMAS["JobFile"])
        with self.assertRaises(jsonschema.ValidationError):
            validate({**FOREST, "traffic": [{"from": "a"}]}, SCHEMAS["JobFile"])


if __name__ == "__main__":
    unittest.main()
