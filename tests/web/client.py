"""A test case with real servers, whose every reply is checked against the OpenAPI document."""
import contextlib
import json
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

from measure import P4SPAN, ROOT
from service_rig import SLOW, Service, Sqlite, eventually

SKIPPED = 77

try:
    import jsonschema
except ImportError:
    print("skipped: python3-jsonschema is not installed")
    sys.exit(SKIPPED)

OPENAPI = json.loads((ROOT / "web" / "http" / "openapi.json").read_text())
EXAMPLE = ROOT / "examples" / "classifier"


def described_reply(method, path, status):
    """None for a request that is no operation of the API's."""
    for pattern, operations in OPENAPI["paths"].items():
        if re.fullmatch(pattern.format(id="[^/]+", path=".+"), path) and method in operations:
            replies = operations[method]["responses"]
            reply = replies.get(str(status)) or replies[f"{status // 100}XX"]
            return OPENAPI["components"]["responses"].get(reply.get("$ref", "").split("/")[-1],
                                                          reply)
    return OPENAPI["components"]["responses"]["Refusal"] if status >= 400 else None


def validate(value, schema):
    jsonschema.Draft202012Validator({**schema, "components": OPENAPI["components"]}).validate(value)


def check_reply(method, path, reply):
    described = described_reply(method.lower(), path.split("?")[0], reply.status)
    if not described:
        return
    assert all(header in reply.headers for header in described.get("headers", ()))
    assert bool(reply.body) == ("content" in described)
    content = described["content"][reply.headers.get_content_type()] if reply.body else {}
    if "schema" in content:
        validate(reply.json, content["schema"])
    assert reply.status < 400 or reply.json["status"] == reply.status


def form(*parts):
    """Keywords for `ask`. A part is (field, value) or (field, file name, bytes)."""
    body = b""
    for field, *name, content in parts:
        file_name = f'; filename="{name[0]}"' if name else ""
        body += f'--B0\r\nContent-Disposition: form-data; name="{field}"{file_name}\r\n'.encode()
        body += b"\r\n" + (content if isinstance(content, bytes) else content.encode()) + b"\r\n"
    return {"body": body + b"--B0--\r\n",
            "headers": {"Content-Type": "multipart/form-data; boundary=B0"}}


def example_files():
    return {str(path.relative_to(EXAMPLE)): path.read_text() for path in EXAMPLE.rglob("*")
            if path.is_file() and path.name != "job.json"}


def example_job(**changes):
    return {**json.loads((EXAMPLE / "job.json").read_text()), "files": example_files(), **changes}


class ServiceTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.log = self.folder / "log"
        self.store = self.new_store()

    def new_store(self):
        return Sqlite(self.folder / "data")

    def start(self, command, *options, **popen):
        service = Service(self.log, command, *self.store.options, *options, cwd=self.folder,
                          **popen)
        self.addCleanup(self.stop_cleanly, service)
        return service

    def serve(self, *options, **popen):
        self.server = self.start("serve", *options, **popen)
        return self.server

    def stop_cleanly(self, service):
        """Two signals skip the drain. A sanitizer's finding shows in the status or the log."""
        if service.process.returncode is None:
            service.process.send_signal(signal.SIGINT)
            self.assertEqual(service.stop(signal.SIGTERM), 0, self.log.read_text()[-4000:])
        self.assertNotRegex(self.log.read_text(), "Sanitizer|runtime error")

    def refusal_to_start(self, *options):
        ending = subprocess.run([P4SPAN, "serve", "--listen", "127.0.0.1:0", *self.store.options,
                                 *options], capture_output=True, text=True, timeout=60)
        self.assertEqual(ending.returncode, 2)
        return ending.stderr

    def ask(self, status, path, body=None, method=None, headers=None, connection=None):
        """`status` None takes any. A dictionary as the body is sent as JSON."""
        method = method or ("GET" if body is None else "POST")
        body = json.dumps(body, indent=1) if isinstance(body, dict) else body
        with contextlib.closing(connection or self.server.connect()) as connection:
            connection.request(method, path, body, headers or {})
            answer = connection.getresponse()
            reply = SimpleNamespace(status=answer.status, headers=answer.headers,
                                    body=answer.read())
        self.assertEqual(reply.status, status or reply.status, reply.body[:2000])
        is_json = reply.body and reply.headers.get_content_type().endswith("json")
        reply.json = json.loads(reply.body) if is_json else None
        check_reply(method, path, reply)
        return reply

    def submit(self, body, **request):
        """Returns the job's path."""
        return self.ask(202, "/v1/jobs", body, **request).headers["Location"]

    def plan(self, body, **request):
        return self.ask(200, "/v1/jobs?wait=200", body, **request).json

    def ending(self, path):
        return self.ask(200, f"{path}?wait=200").json

    def start_slow_job(self, **changes):
        path = self.submit({**SLOW, **changes})
        eventually(lambda: self.ask(200, path).json["state"] != "queued")
        return path
