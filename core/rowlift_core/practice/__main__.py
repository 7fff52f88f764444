"""Run the practice services on their own."""

import argparse
import contextlib
import json
import sys
import time
from collections.abc import Sequence

from rowlift_core.practice.server import PracticeServer


def _seconds(text: str) -> float:
    if not 0 <= (seconds := float(text)) <= 600:
        raise argparse.ArgumentTypeError("give a number of seconds from 0 to 600")
    return seconds


def _rate(text: str) -> float:
    if not (rate := float(text)) > 0:
        raise argparse.ArgumentTypeError("give a number above 0")
    return rate


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rowlift-practice",
        description="Run local imitations of Marketo, Marketing Cloud and Action Builder until Ctrl-C.",
    )
    parser.add_argument("--latency", type=_seconds, default=0.0, metavar="S", help="seconds that each call takes")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the port; by default, any free one")
    parser.add_argument("--marketo-rows-per-second", type=_rate, metavar="N", help="the speed of each import lane")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    server = PracticeServer(options.latency, port=options.port)
    if options.marketo_rows_per_second:
        server.marketo.rows_per_second = options.marketo_rows_per_second
    try:
        server.start()
    except OSError, OverflowError:
        print(f"Port {options.port} cannot be used. Choose another, or leave --port out.", file=sys.stderr)
        return 2
    marketo, cloud = server.marketo, server.marketing_cloud
    sign_in = {
        "url": server.url,
        "marketo": {"client_id": marketo.client_id, "client_secret": marketo.client_secret},
        "marketing-cloud": {"client_id": cloud.client_id, "client_secret": cloud.client_secret},
        "action-builder": {"api_key": server.action_builder.api_key},
    }
    with server, contextlib.suppress(KeyboardInterrupt):
        print(json.dumps(sign_in), flush=True)
        while True:
            time.sleep(3600)
    return 0


if __name__ == "__main__":
    sys.exit(main())
