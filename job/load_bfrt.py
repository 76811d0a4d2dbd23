#!/usr/bin/env python3
"""Loads one switch's entries into a Tofino that has just started with its program.

    python3 load_bfrt.py switches/NAME.bfrt.json HOST:50052

It needs the SDE's bfrt_grpc package on PYTHONPATH. The switch drops every packet
until the last entry is in, and stays that way if any entry fails.
"""
import argparse
import importlib
import itertools
import json
import sys
from typing import Any, Dict, List

FORMAT = 1
BATCH = 1000
Entry = Dict[str, Any]


def make_data(client: Any, table: Any, entry: Entry) -> Any:
    action = entry.get("action")
    fields = []
    for name, value in entry.get("data", {}).items():
        kind = "val"
        if isinstance(value, list):
            is_bool = table.info.data_field_type_get(name, action) == "bool"
            kind = "bool_arr_val" if is_bool else "int_arr_val"
        fields.append(client.DataTuple(name, **{kind: value}))
    return table.make_data(fields, action)


def make_key(client: Any, table: Any, entry: Entry) -> Any:
    fields = entry["key"].items()
    return table.make_key([client.KeyTuple(name, **match) for name, match in fields])


def load(client: Any, info: Any, target: Any, entries: List[Entry]) -> None:
    runs = itertools.groupby(entries, lambda entry: (entry["table"], "key" in entry))
    for (name, has_key), members in runs:
        table, run = info.table_get(name), list(members)
        if not has_key:
            table.default_entry_set(target, make_data(client, table, run[-1]))
            continue
        for start in range(0, len(run), BATCH):
            batch = run[start:start + BATCH]
            keys = [make_key(client, table, entry) for entry in batch]
            data = [make_data(client, table, entry) for entry in batch]
            table.entry_add(target, keys, data if "data" in batch[0] else None)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("address", help="of the switch's BF Runtime server")
    parser.add_argument("--program", help="its name on the switch, if not the bundle's")
    parser.add_argument("--device", type=int, default=0)
    parser.add_argument("--client-id", type=int, default=0)
    options = parser.parse_args()
    with open(options.file, encoding="utf-8") as file:
        switch = json.load(file)
    if switch.get("format") != FORMAT:
        sys.exit(f"{options.file} is not for this loader; use the one in its bundle")

    client = importlib.import_module("bfrt_grpc.client")
    program = options.program or switch["program"]
    interface = client.ClientInterface(options.address, options.client_id, options.device)
    try:
        interface.bind_pipeline_config(program)
        target = client.Target(device_id=options.device)
        load(client, interface.bfrt_info_get(program), target, switch["entries"])
    finally:
        interface.tear_down_stream()
    print(f"Loaded {len(switch['entries'])} entries.")


if __name__ == "__main__":
    main()
