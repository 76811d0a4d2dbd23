"""The commands of the manual and of --help run, page by page, and its links lead somewhere."""
import functools
import json
import os
import re
import shlex
import shutil
import signal
import ssl
import subprocess
import unittest
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

from bundles import P4SPAN, ROOT, BundleTest
from service_rig import Service, postgres_cluster, postgres_programs

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"  # It has a test of its own.
CODE = re.compile(r"^```(?:sh|console)\n.*?^```|^    p4span [^\n]*", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:\$ |    )?((?:p4span|curl|.* && curl) .*)", re.MULTILINE)
# The test's own server takes the place of these.
SERVER = re.compile(r"http://127\.0\.0\.1:8080|https://plans\.example\.org")
# These need a controller or BMv2, or are a synopsis. Only their options are checked.
NOT_RUN = re.compile(r"\+https?://|^emulate(?!.*--export)|\[-")
CERTIFICATE = ("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
               " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out chain.pem")
NETWORK = {"nodes": [{"id": name} for name in "abcd"],
           "links": [{"source": a, "target": b} for a, b in ("ab", "bd", "ac", "cd")]}
STAND_INS = {
    "fabric.clab.yml": "name: lab\ntopology:\n  nodes:\n    a: {kind: srl}\n    b: {kind: srl}\n"
                       "  links:\n    - endpoints: ['a:e1-1', 'b:e1-1']\n",
    "Kdl.gml": "graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]",
    "links.csv": "source,target\na,b\n",
    "token": "0123456789abcdef" * 4,
    "sites.csv": "id,role\n0,edge\n",
    "sweep.json": json.dumps({"jobs": ["job.json"], "matrix": {"weights": [{"hops": 2}]}}),
}


def lines_of(page):
    return [line for block in CODE.findall(page.read_text())
            for line in COMMAND.findall(block.replace("\\\n", " "))]


@functools.cache
def usage_of(*command):
    return subprocess.check_output([P4SPAN, *command, "--help"], text=True)


def all_lines():
    """The command lines of each page, and the examples of --help with the plan first."""
    examples = re.findall(r"\$ (p4span .*)", usage_of())
    return {**{page.name: lines_of(page) for page in PAGES if page != TUTORIAL},
            "--help": sorted(examples, key=lambda line: not line.startswith("p4span plan"))}


def words_of(line):
    return shlex.split(line.removesuffix("&"), comments=True)[1:]


def is_service(line):
    return line.startswith(("p4span serve", "p4span worker"))


def with_option(words, option, value):
    at = words.index(option) if option in words else len(words)
    return [*words[:at], option, value, *words[at + 2:]]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"\]\(.*?\)", "", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Pages(BundleTest):
    def setUp(self):
        os.environ.pop("P4SPAN_TOKEN", None)
        os.environ["no_proxy"] = "*"
        self.set_stage()

    def set_stage(self):
        """A folder with the examples, and with files by the names that the pages make up."""
        self.use("classifier", topology=NETWORK, traffic=[{"from": "a", "to": "d"}],
                 forwarding=None, capacity={"stage": 7, "memory": 8})
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        for name, text in STAND_INS.items():
            (self.folder / name).write_text(text)
        (self.folder / "token").chmod(0o600)
        shutil.copy(self.folder / "classifier.p4", self.folder / "x.p4")
        for name in ("y.graphml", "backbone.graphml"):
            (self.folder / name).write_text(self.p4span(0, "topology", "tree:2,2", "--graphml"))
        for name in ("week1.json", "week2.json"):
            shutil.copy(ROOT / "examples/forest/forest.json", self.folder / name)
        for bundle in ("old", "bundle", "new-bundle"):
            self.p4span(0, "plan", "job.json", "-o", bundle)
        self.change_job(previous="old/plan.json")

    def make_automatic(self):
        text = re.sub(r"@!.*", "", (ROOT / "examples/classifier/classifier.p4").read_text())
        (self.folder / "classifier.p4").write_text(text)
        self.edit("classifier.p4", "tree_a.apply();", "/* @!auto!@ */ tree_a.apply();")
        self.edit("classifier.p4", "majority.apply();", "majority.apply(); /* @!end!@ */")
        self.change_job(previous=None)

    def start(self, *words):
        """A server is on a free loopback port, and keeps its jobs in the stage's folder."""
        if "--listen" in words:
            words = with_option(words, "--listen", "127.0.0.1:0")
        service = Service(self.folder / "log", *words, cwd=self.folder,
                          env={**os.environ, "XDG_STATE_HOME": str(self.folder / "state")})
        self.addCleanup(service.stop)
        return service

    def start_server(self):
        self.url = f"http://127.0.0.1:{self.start('serve').port}"

    def run_command(self, words):
        if "--write" in words:
            self.make_automatic()
        if "--export-lp" in words:
            self.change_job(previous=None)
        if words[0] == "batch":
            shutil.rmtree(self.folder / "results", ignore_errors=True)
        if words[0] == "submit" or "--server" in words:
            words = with_option(words, "--server", self.url)
        self.p4span(0, *words)

    def run_service(self, words):
        service = self.start(*words)
        if words[0] == "serve":
            scheme, trust = "http", None
            if "--tls-cert" in words:
                scheme = "https"
                trust = ssl.create_default_context(cafile=self.folder / "chain.pem")
            client = build_opener(ProxyHandler({}), HTTPSHandler(context=trust))
            client.open(f"{scheme}://127.0.0.1:{service.port}/healthz").close()
        self.assertEqual(service.stop(signal.SIGTERM), 0)

    def each_line(self, wanted, run):
        ran = 0
        for page, lines in all_lines().items():
            lines = list(filter(wanted, lines))
            if lines:
                self.set_stage()
            for line in lines:
                with self.subTest(page=page, command=line):
                    run(line)
                    ran += 1
        return ran

    def test_options_exist(self):
        for line in sum(map(lines_of, PAGES), []):
            if line.startswith("p4span"):
                command, *rest = words_of(line)
                for option in re.findall(r"--[a-z-]+", " ".join(rest)):
                    self.assertIn(f"{option} ", usage_of(command), line)

    def test_commands(self):
        def wanted(line):
            return (line.startswith("p4span") and not is_service(line)
                    and not NOT_RUN.search(" ".join(words_of(line))))

        self.start_server()
        ran = self.each_line(wanted, lambda line: self.run_command(words_of(line)))
        self.assertGreater(ran, 30)

    @unittest.skipUnless(shutil.which("openssl"), "openssl is not installed")
    def test_services(self):
        def run(line):
            subprocess.run(CERTIFICATE.split(), cwd=self.folder, check=True, capture_output=True)
            self.run_service(words_of(line))

        ran = self.each_line(lambda line: is_service(line) and "--database" not in line, run)
        self.assertGreater(ran, 3)

    @unittest.skipUnless(postgres_programs(), "PostgreSQL is not installed")
    def test_services_on_postgresql(self):
        with postgres_cluster(flushes=False) as cluster:
            ran = self.each_line(
                lambda line: is_service(line) and "--database" in line,
                lambda line: self.run_service(with_option(words_of(line), *cluster.options)))
        self.assertGreater(ran, 2)

    @unittest.skipUnless(shutil.which("curl"), "curl is not installed")
    def test_curl(self):
        def run(line):
            shutil.copy(ROOT / "examples/classifier/job.json", self.folder)
            shutil.rmtree(self.folder / "bundle", ignore_errors=True)
            script = SERVER.sub(self.url, line).replace("/ID", f"/{job['id']}")
            self.assertEqual(set(re.findall(r"\w+://[\w.:-]+", script)), {self.url})
            strict = 'set -eo pipefail; curl() { command curl -sS --fail-with-body "$@"; }; '
            done = subprocess.run(["bash", "-c", strict + script], cwd=self.folder,
                                  capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            self.assertEqual(json.loads(done.stdout or "{}").get("state", "done"), "done",
                             done.stdout)

        self.start_server()
        job = json.loads(self.p4span(0, "submit", "examples/forest/job.json", "--json",
                                     "--server", self.url))
        self.assertGreater(self.each_line(lambda line: not line.startswith("p4span"), run), 5)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))


if __name__ == "__main__":
    unittest.main(verbosity=2)
