"""A job fails alone, and the server stops and starts without losing one."""
import os
import resource
import signal
import stat
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from client import ServiceTest
from service_rig import FOREST, FOREST_COST, Service, eventually


class Workers(ServiceTest):
    def signal_runner(self, how):
        os.kill(eventually(self.server.runners)[0], how)

    def assert_fails_alone(self, path, cause):
        self.assertIn(cause, self.ending(path)["error"]["detail"])
        self.assertEqual(self.plan({**FOREST, "time_limit": 1})["state"], "done")

    def test_an_abort_fails_one_job(self):
        self.serve("--workers", "1")
        path = self.start_slow_job()
        self.signal_runner(signal.SIGABRT)
        self.assert_fails_alone(path, "Aborted")

    def test_a_job_that_hangs_is_stopped(self):
        self.serve("--workers", "1", "--max-time", "1")
        self.assert_fails_alone(self.submit(FOREST), "at most 1 s")
        self.signal_runner(signal.SIGSTOP)
        self.assert_fails_alone(self.submit({**FOREST, "time_limit": 1}), "overran")

    def test_a_huge_job_meets_the_memory_limit(self):
        self.serve("--workers", "1", "--max-memory", "64")
        if "libasan" in Path(f"/proc/{self.server.process.pid}/maps").read_text():
            self.skipTest("there is no limit on memory under the sanitizer")
        self.assert_fails_alone(self.submit({**FOREST, "topology": "fat-tree:128"}), "memory")
        self.assertIn("memory", self.ask(500, "/v1/topologies", "fat-tree:128").json["detail"])

    def test_a_killed_runners_job_is_tried_again_but_not_for_ever(self):
        self.serve("--workers", "1")
        path = self.start_slow_job()
        self.signal_runner(signal.SIGKILL)
        eventually(lambda: self.ask(200, path).json["attempts"] == 2)
        self.store.run("UPDATE p4span_jobs SET losses = 9")
        self.signal_runner(signal.SIGKILL)
        self.assert_fails_alone(path, "killed 10 times")

    def test_sigterm_lets_running_jobs_end_and_keeps_the_queue(self):
        self.serve("--workers", "1")
        running, queued = self.start_slow_job(), self.submit(FOREST)
        self.server.process.send_signal(signal.SIGTERM)
        eventually(lambda: self.ask(None, "/healthz").status == 503)
        self.ask(503, "/v1/jobs", FOREST)
        self.assertEqual(self.ask(200, f"{running}?wait=0.6").json["state"], "running")
        self.assertEqual(self.server.stop(signal.SIGTERM), 0)
        self.serve("--workers", "0")
        self.assertEqual(self.ask(200, running).json["state"], "queued")
        self.ask(200, running, method="DELETE")
        self.server.stop()

        self.serve("--workers", "1")
        self.assertEqual(self.ending(queued)["cost"], FOREST_COST)
        path = self.start_slow_job(time_limit=0.5)
        self.assertEqual(self.server.stop(signal.SIGTERM), 0)
        self.serve("--workers", "0")
        self.assertEqual(self.ask(200, path).json["state"], "done")

    def test_a_waiting_client_is_answered_before_the_server_goes(self):
        self.serve("--workers", "0")
        with ThreadPoolExecutor() as clients:
            waiter = clients.submit(self.ask, 202, "/v1/jobs?wait=200", FOREST)
            eventually(lambda: self.ask(200, "/v1/jobs").json["jobs"])
            self.assertEqual(self.server.stop(signal.SIGTERM), 0)
            self.assertEqual(waiter.result().json["state"], "queued")

    def test_a_full_disk_refuses_new_jobs_and_loses_none(self):
        self.serve("--workers", "1")
        done = self.plan(FOREST)

        def limit_files(size):
            resource.prlimit(self.server.process.pid, resource.RLIMIT_FSIZE,
                             (size, resource.RLIM_INFINITY))

        running = self.start_slow_job(time_limit=0.5)
        limit_files(1 << 16)
        self.ask(507, "/v1/jobs", FOREST)
        self.assertEqual(self.ask(200, done["plan"]).json["cost"], FOREST_COST)
        eventually(lambda: "event=store" in self.log.read_text())
        limit_files(resource.RLIM_INFINITY)
        self.assertEqual(self.ending(running)["state"], "done")
        self.assertEqual(len(self.ask(200, "/v1/jobs").json["jobs"]), 2)
        self.assertEqual(self.store.column("PRAGMA integrity_check"), ["ok"])

    def test_a_disk_that_is_nearly_full_takes_no_job_but_lets_one_be_deleted(self):
        self.serve()
        done = self.plan(FOREST)
        self.server.stop()
        self.serve("--min-free", str(2 ** 31 - 1))
        self.assertIn("--min-free", self.ask(507, "/v1/jobs", FOREST).json["detail"])
        self.ask(507, "/v1/topologies", "fat-tree:2")
        self.ask(200, done["plan"])
        self.ask(204, f"/v1/jobs/{done['id']}", method="DELETE")

    def test_with_no_options_jobs_are_kept_privately_and_survive_kill_9(self):
        self.server = Service(self.log, "serve", env={"HOME": self.folder})
        self.addCleanup(self.stop_cleanly, self.server)
        done = self.plan(FOREST)
        self.server.stop()
        self.server.start()
        self.assertEqual(self.ask(200, done["plan"]).json["cost"], FOREST_COST)
        database = self.folder / ".local/state/p4span/p4span.sqlite"
        self.assertEqual(stat.S_IMODE(database.stat().st_mode), 0o600)


if __name__ == "__main__":
    unittest.main()
