"""What must hold on both stores: the queue, keys, lists, and survival of every kind of crash."""
import os
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor

from client import ServiceTest
from measure import ROOT
from service_rig import FOREST, FOREST_COST, eventually, postgres_cluster, postgres_programs, storm


class EitherStore:
    def pages(self, path, key):
        while path:
            page = self.ask(200, path).json
            yield [item["id"] for item in page[key]]
            path = page["next"]

    def test_lists_come_in_pages_newest_first(self):
        self.serve("--workers", "0")
        for key, status, body in [("jobs", 202, FOREST), ("topologies", 201, "fat-tree:2")]:
            ids = [self.ask(status, f"/v1/{key}", body).json["id"] for _ in range(4)][::-1]
            self.assertEqual(list(self.pages(f"/v1/{key}?limit=3", key)), [ids[:3], ids[3:]])
            self.assertEqual(list(self.pages(f"/v1/{key}?limit=4", key)), [ids])
            self.ask(404, f"/v1/{key}/%FF")

    def test_a_key_makes_one_job_however_often_it_is_sent(self):
        self.serve("--workers", "0", "--max-queue", "1")
        key = {"Idempotency-Key": "it's mine"}
        with ThreadPoolExecutor(8) as clients:
            paths = set(clients.map(lambda _: self.submit(FOREST, headers=key), range(16)))
        self.assertEqual(len(paths), 1)
        self.ask(422, "/v1/jobs", {**FOREST, "gap": 0.5}, headers=key)
        self.ask(400, "/v1/jobs", FOREST, headers={"Idempotency-Key": "k" * 256})
        self.assertIn("Retry-After", self.ask(429, "/v1/jobs", FOREST).headers)
        self.ask(200, paths.pop(), method="DELETE")
        self.submit(FOREST)

    def test_a_job_keeps_its_stored_topology(self):
        self.serve("--workers", "0")
        stored = self.ask(201, "/v1/topologies", FOREST["topology"] + "\n")
        job = {**FOREST, "topology": f"stored:{stored.json['id']}"}
        path = self.submit(job)
        self.ask(204, stored.headers["Location"], method="DELETE")
        self.ask(404, stored.headers["Location"])
        self.start("worker")
        self.assertEqual(self.ending(path)["cost"], FOREST_COST)
        self.assertEqual(self.ask(200, f"{path}/job").json, job)

    def test_delete_stops_the_work_on_another_worker_and_then_removes_the_job(self):
        self.serve("--workers", "0")
        worker = self.start("worker", "--workers", "1")
        slow, quick = self.start_slow_job(), self.submit(FOREST)
        runner, = eventually(worker.runners)
        self.assertEqual(self.ask(200, slow, method="DELETE").json["state"], "cancelled")
        self.assertEqual(self.ending(quick)["state"], "done")
        self.assertNotIn(runner, worker.runners())
        self.ask(409, f"{slow}/plan")
        for path in (slow, quick):
            self.ask(204, path, method="DELETE")
            self.ask(404, path, method="DELETE")
        self.assertEqual(self.store.column("SELECT name FROM p4span_job_parts"), [])

    def test_a_worker_whose_job_has_passed_to_another_leaves_it_alone(self):
        self.serve("--workers", "0")
        worker = self.start("worker", "--workers", "1")
        path = self.start_slow_job()
        self.store.run("UPDATE p4span_jobs SET attempts = 2, lease_until = lease_until + 1000000")
        self.assertEqual(worker.stop(signal.SIGTERM), 0)
        self.assertEqual(self.ask(200, path).json["state"], "running")
        self.store.run("UPDATE p4span_jobs SET lease_until = 0")
        eventually(lambda: self.ask(200, path).json["state"] == "queued")

    def test_only_a_retention_removes_jobs_and_only_old_ones(self):
        self.serve()
        old, new = self.plan(FOREST)["id"], self.plan(FOREST)["id"]
        self.server.stop()
        self.store.run(f"UPDATE p4span_jobs SET ended_at = 1 WHERE id = '{old}'")
        self.serve("--workers", "0")
        waiting = self.submit(FOREST)
        self.ask(200, f"{waiting}?wait=0.2")
        self.ask(200, f"/v1/jobs/{old}/plan")
        self.start("serve", "--workers", "0", "--retention", "30")
        eventually(lambda: self.ask(None, f"/v1/jobs/{old}").status == 404)
        self.ask(200, f"/v1/jobs/{new}/plan")
        self.ask(200, waiting)

    def test_a_later_releases_store_is_left_alone(self):
        self.serve().stop()
        self.store.run("INSERT INTO p4span_schema VALUES (99)")
        self.assertIn("upgrade p4span", self.refusal_to_start())

    def test_many_can_start_at_once_on_an_empty_store(self):
        with ThreadPoolExecutor(6) as starters:
            self.server, *_ = starters.map(self.start, ["serve"] + ["worker"] * 5)
        self.assertEqual(self.plan(FOREST)["cost"], FOREST_COST)
        versions = self.store.column("SELECT version FROM p4span_schema")
        self.assertEqual(len(versions), len(set(versions)))

    def test_jobs_end_exactly_once_under_kill_9(self):
        storm(self.log, self.store, 100)


class OnSqlite(EitherStore, ServiceTest):
    def test_a_store_of_the_first_version_opens(self):
        self.store.file.parent.mkdir()
        self.store.run((ROOT / "tests/web/data/store_1.sql").read_text())
        self.serve()
        jobs = self.ask(200, "/v1/jobs").json["jobs"]
        self.assertEqual(len(jobs), 2)
        for job in jobs:
            self.assertEqual(self.ask(200, f"/v1/jobs/{job['id']}/files/plan.json?wait=200").body,
                             self.ask(200, f"/v1/jobs/{job['id']}/plan").body)
        stored, = self.ask(200, "/v1/topologies").json["topologies"]
        job = self.plan({**FOREST, "topology": f"stored:{stored['id']}"})
        self.assertEqual(job["status"], "optimal")


@unittest.skipUnless(postgres_programs(), "PostgreSQL is not installed")
class OnPostgres(EitherStore, ServiceTest):
    @classmethod
    def setUpClass(cls):
        cls.cluster = cls.enterClassContext(postgres_cluster(flushes=False))

    def new_store(self):
        name = f"test_{os.urandom(4).hex()}"
        self.cluster.run(f"CREATE DATABASE {name}")
        self.cluster.use(name)
        return self.cluster

    def test_a_running_job_outlasts_the_database(self):
        self.serve("--workers", "1")
        path = self.start_slow_job(time_limit=1)
        self.cluster.crash()
        try:
            eventually(lambda: self.ask(None, "/healthz").status == 503)
            refusal = self.ask(503, "/v1/jobs", FOREST)
            self.assertNotIn(self.cluster.folder.name.encode(), refusal.body)
            self.assertIn(b"p4span_store_up 0", self.ask(200, "/metrics").body)
            self.assertIn("cannot keep jobs in PostgreSQL", self.refusal_to_start())
        finally:
            self.cluster.start()
        self.assertEqual(self.ending(path)["state"], "done")
        eventually(lambda: self.ask(None, "/healthz").status == 200)


if __name__ == "__main__":
    unittest.main()
