"""How much a client may send, and how slowly."""
import contextlib
import json
import select
import socket
import unittest

from client import ServiceTest, form
from service_rig import FOREST, SLOW, eventually


class Limits(ServiceTest):
    def open_request(self, path, length, start=b""):
        client = self.enterContext(socket.create_connection(("127.0.0.1", self.server.port), 60))
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
        client.sendall(head.encode() + start)
        return client

    def test_json_that_would_fill_the_servers_memory_is_refused_unread(self):
        self.serve("--workers", "0")
        many = "[" + "{}," * 1_000_001 + "0]"
        self.assertIn("4000000 values", self.ask(413, "/v1/jobs", many * 2).json["detail"])
        self.ask(413, "/v1/jobs", **form(("paths", many), ("job", "job.json", many)))
        self.submit({**FOREST, "files": {"quoted": '\\"' + "," * 4_000_001}})

    def test_the_deepest_json_fits_a_connections_stack(self):
        self.serve("--workers", "0")
        deep = '{"a":' * 2040 + "1" + "}" * 2040
        self.submit(**form(("job", json.dumps(FOREST)), ("latency", deep)))
        self.ask(422, "/v1/jobs", f'{{"latency": {deep}, "last": 1}}')

    def test_only_so_many_bodies_are_held(self):
        self.serve("--workers", "0", "--max-body", "1")
        clients = [self.open_request("/v1/jobs", 1 << 20) for _ in range(16)]
        eventually(lambda: self.ask(None, "/v1/jobs", "{}").status == 429 or
                   clients.append(self.open_request("/v1/jobs", 1 << 20)))
        self.ask(200, "/v1/jobs")
        for client in clients:
            client.close()
        eventually(lambda: self.ask(None, "/v1/jobs", FOREST).status == 202)

    def test_a_check_stops_when_its_client_leaves(self):
        self.serve("--workers", "1")
        job = self.plan(FOREST)
        idle = self.server.runners()
        question = json.dumps({"failures": True, "changes": {**SLOW, "topology": "isp:10"}})
        client = self.open_request(f"/v1/jobs/{job['id']}/check", len(question), question.encode())
        eventually(lambda: self.server.runners() != idle)
        client.close()
        eventually(lambda: '/check" status=' in self.log.read_text())
        self.assertIn('/check" status=503', self.log.read_text())
        self.assertEqual(self.server.runners(), idle)

    def test_a_large_body_is_refused_however_it_comes(self):
        self.serve("--max-body", "1")
        large = bytes(3 << 19)
        self.ask(413, "/v1/jobs", large)
        self.ask(413, "/v1/jobs", iter([large]))
        self.ask(413, "/v1/jobs", b"", headers={"Content-Length": 1 << 40})

    def test_slow_clients_are_dropped_but_a_waiting_one_is_not(self):
        port = self.serve("--workers", "0", "--idle-timeout", "1").port
        head = b"POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\n"
        silent, *dripping = [self.enterContext(socket.create_connection(("127.0.0.1", port), 60))
                             for _ in range(3)]
        dripping[0].sendall(head + b"X-Padding: ")
        dripping[1].sendall(head + b"Content-Length: 100000\r\n\r\n")
        for _ in range(600):
            closed = select.select(dripping, [], [], 0.1)[0]
            dripping = [client for client in dripping if client not in closed]
            if not dripping:
                break
            for client in dripping:
                with contextlib.suppress(OSError):
                    client.send(b"x")
        self.assertEqual(dripping, [])
        self.assertEqual(silent.recv(1), b"")
        self.ask(202, "/v1/jobs?wait=2.6", FOREST)


if __name__ == "__main__":
    unittest.main()
