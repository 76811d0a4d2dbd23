"""What `p4span emulate` does without the P4 tools."""
import unittest

from bundles import BundleTest


class WithoutTools(BundleTest):
    def export(self, status, *options):
        return self.p4span(status, "emulate", "job.json", "bundle", "--export", *options, PATH="")

    def test_it_names_the_missing_tool(self):
        self.plan("firewall")
        self.assertIn("p4c-bm2-ss is not on PATH",
                      self.p4span(2, "emulate", "job.json", "bundle", PATH=""))

    def test_the_folder_has_the_bundle_s_network(self):
        self.plan("firewall")
        self.export(0, "mininet")
        plan, topology = self.read_json("bundle/plan.json"), self.read_json("mininet/topology.json")
        self.assertEqual(topology["fabric_mtu"], plan["fabric_mtu"])
        self.assertEqual([switch["id"] for switch in topology["switches"].values()],
                         list(plan["switches"]))
        for switch in topology["switches"].values():
            source = switch["program"].removeprefix("build/").removesuffix(".json") + ".p4"
            for name, kind in ((source, "program"), (switch["cli_input"], "entries")):
                self.assertEqual((self.folder / "mininet" / name).read_text(),
                                 (self.folder / self.file_of(switch["id"], kind)).read_text())
        self.assertEqual(topology["links"], [
            ["s1-p1", "s3-p1"], ["s2-p1", "s3-p2"], ["s3-p3", "s4-p1"],
            ["h1", "s1-p10"], ["h2", "s2-p10"], ["h3", "s4-p10"]])
        self.assertEqual([host["mac"] for host in topology["hosts"].values()],
                         [f"08:00:00:00:00:0{number}" for number in (1, 2, 3)])

    def test_without_forwarding_the_hosts_are_where_the_traffic_is(self):
        self.plan("classifier", forwarding=None)
        self.export(0, "mininet", "-o", "exercise")
        links = self.read_json("exercise/topology.json")["links"]
        self.assertEqual([port for host, port in links if host.startswith("h")],
                         ["s1-p3", "s2-p3", "s3-p3", "s6-p3"])

    def test_it_overwrites_nothing(self):
        self.plan("firewall")
        self.assertIn("'bundle' is not empty", self.export(2, "mininet", "-o", "bundle"))
        self.assertIn("--export takes 'mininet'", self.export(2, "exercise"))
        self.verify(0)


if __name__ == "__main__":
    unittest.main()
