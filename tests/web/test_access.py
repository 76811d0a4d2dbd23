"""Who may ask, and what a job may reach."""
import http.client
import http.server
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import unittest
from urllib.parse import quote

from client import EXAMPLE, OPENAPI, ServiceTest, example_files, example_job
from service_rig import FOREST, eventually

TOKEN = "0123456789abcdef"
OPEN = "127.1:0"  # the server takes this for a public name, though it leads to loopback


class EmptyController(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_error(404)

    def log_message(self, *arguments):
        pass


class Access(ServiceTest):
    def test_only_the_servers_own_hosts_and_origins_are_served(self):
        port = self.serve("--allow-host", "plans.example", env={"P4SPAN_TOKEN": TOKEN}).port
        for status, header, value in [
            (200, "Host", "localhost:9000"), (200, "Host", "[::1]"), (200, "Host", "Plans.example"),
            (200, "Origin", f"http://127.0.0.1:{port}"), (200, "Origin", "https://plans.example"),
            (403, "Host", "site.example"), (403, "Host", "127.0.0.1.site.example"),
            (403, "Host", "0.0.0.0"), (403, "Origin", "http://site.example"),
            (403, "Origin", "null"), (403, "Origin", f"http://127.0.0.1:{port + 1}"),
        ]:
            self.ask(status, "/healthz", headers={header: value})

    def test_a_token_guards_every_route_that_the_document_does_not_call_public(self):
        (self.folder / "token").write_bytes(f"\ufeff{TOKEN}\r\n".encode())
        self.serve("--token-file", "token")
        for path, operations in OPENAPI["paths"].items():
            for method, operation in operations.items():
                self.ask(401 if operation.get("security", True) else 200,
                         path.format(id="a", path="b"), method=method.upper())
        for wrong in ("", TOKEN[:-1], TOKEN * 2, TOKEN.upper()):
            self.ask(401, "/v1/jobs", FOREST, headers={"Authorization": f"Bearer {wrong}"})
        self.plan(FOREST, headers={"Authorization": f"bearer {TOKEN}"})
        self.ask(200, "/")
        self.assertNotIn(TOKEN, self.log.read_text())

    @unittest.skipUnless(os.geteuid() == 0, "only root can be another user")
    def test_without_a_token_other_users_are_refused(self):
        port = self.serve().port
        path = self.submit(FOREST)
        self.ending(path)
        client = f"""import socket, sys
with socket.create_connection(("127.0.0.1", {port})) as server:
    server.sendall(f"{{sys.argv[1]}} HTTP/1.0\\r\\n\\r\\n".encode())
    if sys.argv[1].startswith("GET"):
        print(server.recv(12)[9:].decode(), end="")"""

        def as_another(request):
            return subprocess.check_output([sys.executable, "-c", client, request], user="nobody",
                                           cwd="/", text=True)

        self.assertEqual(as_another(f"GET {path}/job"), "403")
        self.assertEqual(as_another("GET /healthz"), "200")
        as_another(f"DELETE {path}")  # it has closed its socket by the time that is looked up
        eventually(lambda: 'method="DELETE"' in self.log.read_text())
        self.ask(200, path)

    def test_unsafe_or_unclear_options_are_refused(self):
        short = self.folder / "token"
        short.write_text("secret")
        sound = self.folder / "sound"
        sound.write_text(TOKEN)
        for cause, *options in [
            ("needs a token", "--listen", OPEN), ("HOST:PORT", "--listen", "localhost"),
            ("HOST:PORT", "--listen", "8080"), ("at least 16", "--token-file", short),
            ("both", "--tls-key", short), ("PEM", "--tls-key", short, "--tls-cert", short),
            ("not both", "--database", "postgresql://"), ("days", "--retention", "0"),
            ("needs a token", "--allow-host", "plans.example"),
            ("in clear", "--listen", OPEN, "--token-file", sound),
            ("no login", "--controller", "onos+http://me:secret@127.0.0.1:1"),
        ]:
            self.assertIn(cause, self.refusal_to_start(*options))
        self.serve("--listen", OPEN, "--token-file", sound, "--plain-http")
        self.ask(401, "/v1/jobs")

    def test_a_databases_password_is_refused_and_not_repeated(self):
        self.store.options = []
        for url in (f"postgresql://me:secret@/name?host={self.folder}", "postgresql://me:secret@[",
                    f"postgresql:///name?host={self.folder}&pass%77ord=secret"):
            message = self.refusal_to_start("--database", url)
            self.assertRegex(message, "pgpass|takes a URL")
            self.assertNotIn("secret", message)

    def test_a_database_without_tls_is_not_used_unasked(self):
        mock = self.enterContext(socket.create_server(("127.0.0.1", 0)))

        def decline_tls():
            with mock.accept()[0] as client:
                client.recv(8)
                client.sendall(b"N")

        threading.Thread(target=decline_tls, daemon=True).start()
        url = f"postgresql://me@127.0.0.1:{mock.getsockname()[1]}/name?gssencmode=disable"
        self.store.options = ["--database", url]
        self.assertIn("SSL was required", self.refusal_to_start())

    @unittest.skipUnless(shutil.which("openssl"), "openssl is not installed")
    def test_tls(self):
        subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                       "-subj /CN=p4span -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert"
                       .split(), cwd=self.folder, check=True, capture_output=True)
        port = self.serve("--tls-cert", "cert", "--tls-key", "key").port
        trust = ssl.create_default_context(cafile=self.folder / "cert")
        secure = http.client.HTTPSConnection("127.0.0.1", port, context=trust)
        self.assertEqual(self.plan(FOREST, connection=secure)["state"], "done")
        with self.assertRaises((OSError, http.client.HTTPException)):
            self.ask(200, "/healthz")

    def test_a_job_reads_no_file_of_the_servers(self):
        shutil.copy(EXAMPLE / "classifier.p4", self.folder / "own.p4")
        (self.folder / "own.txt").write_text("")
        (self.folder / "own.json").write_text('{"nodes": [{"id": "a"}], "links": []}')
        self.serve()

        def including(name):
            return {"program": "x.p4", "files": {**example_files(), "x.p4": f"#include {name}"}}

        for changes in [{"program": "own.p4"}, {"program": f"{self.folder}/own.p4"},
                        {"entries": f"{self.folder}/own.txt"}, {"topology": "own.json"},
                        including(f'"{self.folder}/own.p4"'),
                        {**including("<own.p4>"), "include_dirs": [str(self.folder)]}]:
            self.assertIn("own.", self.plan(example_job(**changes))["error"]["detail"])
        self.ask(422, "/v1/topologies", f"{self.folder}/own.json")
        self.ask(422, f"/v1/topologies?name={self.folder}/own.json", "")

    def test_a_job_with_a_login_in_its_url_is_not_stored(self):
        self.serve()
        for login in ("me:secret", "me:open sesame", 'me:"secret"'):
            self.ask(422, "/v1/jobs", {**FOREST, "topology": f"onos+http://{login}@127.0.0.1:1"})
        self.assertEqual(self.ask(200, "/v1/jobs").json["jobs"], [])

    def test_a_job_reaches_only_the_operators_controllers(self):
        mock = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), EmptyController))
        mock.paths = []
        threading.Thread(target=mock.serve_forever, args=[0.01]).start()
        self.addCleanup(mock.shutdown)
        source = f"onos+http://127.0.0.1:{mock.server_port}"
        self.serve("--controller", f"{source}/allowed")
        self.assertEqual(self.plan({**FOREST, "topology": source})["state"], "failed")
        self.ask(422, "/v1/topologies", source)
        self.ask(422, f"/v1/topologies?name={quote(source)}", "")
        self.assertEqual(mock.paths, [])
        self.plan({**FOREST, "topology": f"{source}/allowed"})
        self.assertTrue(mock.paths)


if __name__ == "__main__":
    unittest.main()
