"""`telnet-trans discover`: lists the servers on this network."""

import argparse
import json
import sys
from dataclasses import asdict

from edge.errors import UserError
from edge.net.discovery.browser import NO_SERVER, browse
from edge.net.discovery.records import PROTOCOL
from edge.net.discovery.sightings import Server

MAX_TIMEOUT = 600
MAX_PAIRS_SHOWN = 64


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout", type=float, default=2.0, metavar="SECONDS", help="time to listen (default: 2)"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON array, for scripts")


def run(args: argparse.Namespace) -> int:
    if not 0 < args.timeout <= MAX_TIMEOUT:
        raise UserError(f"--timeout must be more than 0 and at most {MAX_TIMEOUT} seconds.")
    servers = browse(args.timeout)
    if args.json:
        print(json.dumps([_as_json(server) for server in servers], indent=1))
    elif servers:
        encoding = sys.stdout.encoding
        print("\n\n".join(map(describe, servers)).encode(encoding, "replace").decode(encoding))
    if not servers:
        raise UserError(NO_SERVER)
    return 0


def describe(server: Server) -> str:
    offer = server.offer
    addresses = (f"[{address}]" if ":" in address else address for address in server.addresses)
    pairs = [f"{source}>{target}" for source, target in offer.pairs[:MAX_PAIRS_SHOWN]]
    if offer.cut_short or len(offer.pairs) > MAX_PAIRS_SHOWN:
        pairs.append("and more")
    rows = {
        "address": " ".join(f"{address}:{server.port}" for address in addresses),
        "key": "needed" if offer.needs_key else "not needed",
        "pairs": " ".join(pairs) or "none",
    }
    if offer.protocol != PROTOCOL:
        rows["version"] = f"{offer.protocol}; this client speaks {PROTOCOL}"
    return "\n".join([server.name, *(f"  {label:8} {text}" for label, text in rows.items())])


def _as_json(server: Server) -> dict[str, object]:
    fields = asdict(server)
    offer = fields.pop("offer")
    return {**fields, **offer}
