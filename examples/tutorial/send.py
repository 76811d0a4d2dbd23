"""Sends a UDP packet for each row between two hosts of lab.py, and checks the DSCP that arrives.

    send.py ROWS.csv FROM TO
"""
import csv
import socket
import struct
import sys

CLASS_OF_DSCP = {46: "voice", 18: "web", 8: "bulk"}
IPV4 = 0x0800


def frame(source: int, destination: int, length: int, port: int) -> bytes:
    """From 10.0.SOURCE.1 to 10.0.DESTINATION.1, by way of the source's router."""
    ethernet = bytes([2, 0, 0, 0, source, 0, 2, 0, 0, 0, source, 1]) + struct.pack("!H", IPV4)
    addresses = bytes([10, 0, source, 1, 10, 0, destination, 1])
    ip = struct.pack("!BBHIBBH", 0x45, 0, length, 0, 64, socket.IPPROTO_UDP, 0) + addresses
    checksum = 0xFFFF - sum(struct.unpack("!10H", ip)) % 0xFFFF
    udp = struct.pack("!4H", 40000, port, length - 20, 0)
    return ethernet + ip[:10] + struct.pack("!H", checksum) + ip[12:] + udp + bytes(length - 28)


def host(number: int) -> socket.socket:
    interface = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    interface.bind((f"h{number}", IPV4))
    interface.settimeout(10)
    return interface


def main(path: str, source: int, destination: int) -> int:
    sender, receiver = host(source), host(destination)
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    agreed = 0
    for row in rows:
        sender.send(frame(source, destination, int(row["length"]), int(row["port"])))
        try:
            dscp = receiver.recv(2048)[15] >> 2
        except TimeoutError:
            sys.exit(f"{row} did not arrive")
        if CLASS_OF_DSCP.get(dscp) == row["class"]:
            agreed += 1
        else:
            print(f"{row} arrived with DSCP {dscp}")
    print(f"{agreed} of {len(rows)} packets arrived with the library's class.")
    return 0 if agreed == len(rows) else 1


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
