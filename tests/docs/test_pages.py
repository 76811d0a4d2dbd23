"""The manual's commands run, page by page, and its links lead somewhere."""
import json
import re
import shlex
import shutil
import unittest

from bundles import ROOT, BundleTest

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = re.compile(r"^(?:\$ |    )?p4span ((?:.*\\\n)*.*)", re.MULTILINE)
CODE = re.compile(r"^```(?:sh|console)\n.*?^```|^    p4span [^\n]*", re.MULTILINE | re.DOTALL)
# These need a server or a controller, or are a synopsis. Only their options are checked.
NOT_RUN = re.compile(r"^(serve|worker|submit)|://|\[-")
NETWORK = {"nodes": [{"id": name} for name in "abcd"],
           "links": [{"source": a, "target": b} for a, b in ("ab", "bd", "ac", "cd")]}
STAND_INS = {
    "fabric.clab.yml": "name: lab\ntopology:\n  nodes:\n    a: {kind: srl}\n    b: {kind: srl}\n"
                       "  links:\n    - endpoints: ['a:e1-1', 'b:e1-1']\n",
    "Kdl.gml": "graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]",
    "sites.csv": "id,role\n0,edge\n",
    "sweep.json": json.dumps({"jobs": ["job.json"], "matrix": {"weights": [{"hops": 2}]}}),
}


def commands_of(page):
    for block in CODE.findall(page.read_text()):
        for line in COMMAND.findall(block):
            yield shlex.split(line.replace("\\\n", " "), comments=True)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"\]\(.*?\)", "", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Pages(BundleTest):
    def set_stage(self):
        """A folder with the examples, and with files by the names that the pages make up."""
        self.use("classifier", topology=NETWORK, traffic=[{"from": "a", "to": "d"}],
                 forwarding=None, capacity={"stage": 7, "memory": 8})
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        for name, text in STAND_INS.items():
            (self.folder / name).write_text(text)
        for name in ("week1.json", "week2.json"):
            shutil.copy(ROOT / "examples/forest/forest.json", self.folder / name)
        for bundle in ("old", "bundle"):
            self.p4span(0, "plan", "job.json", "-o", bundle)
        self.change_job(previous="old/plan.json")

    def make_automatic(self):
        text = re.sub(r"@!.*", "", (ROOT / "examples/classifier/classifier.p4").read_text())
        (self.folder / "classifier.p4").write_text(text)
        self.edit("classifier.p4", "tree_a.apply();", "/* @!auto!@ */ tree_a.apply();")
        self.edit("classifier.p4", "majority.apply();", "majority.apply(); /* @!end!@ */")
        self.change_job(previous=None)

    def run_command(self, words):
        if "--write" in words:
            self.make_automatic()
        if "--export-lp" in words:
            self.change_job(previous=None)
        if words[0] == "batch":
            shutil.rmtree(self.folder / "results", ignore_errors=True)
        self.p4span(0, *words)

    def test_commands(self):
        ran = 0
        for page in PAGES:
            self.set_stage()
            for words in commands_of(page):
                with self.subTest(page=page.name, command=shlex.join(words)):
                    usage = self.p4span(0, words[0], "--help")
                    for option in re.findall(r"--[a-z-]+", " ".join(words)):
                        self.assertIn(f"{option} ", usage)
                    if not NOT_RUN.search(" ".join(words)):
                        self.run_command(words)
                        ran += 1
        self.assertGreater(ran, 20)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))


if __name__ == "__main__":
    unittest.main()
