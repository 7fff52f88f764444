"""Parses the command line, and turns every way of ending into a sentence and an exit status."""

import argparse
import io
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rowlift_core import __version__
from rowlift_core.cli.status import Exit
from rowlift_core.diagnostics import diagnosis
from rowlift_core.errors import RowliftError

if TYPE_CHECKING:
    from rowlift_core.wizard.context import Context


_COMMANDS = {
    "read": "print one JSON object per row: header -> text as read",
    "suggest": "print the recipe with the suggested fields added",
    "preview": "print one JSON object per ready row: field -> value as it would be sent",
    "check": "do everything short of writing",
    "changes": "print one JSON object per row that would create or change a record",
    "upload": "check, then upload the rows that passed",
    "resume": "continue the latest unfinished upload",
    "undo": "put back what the latest upload replaced",
    "demo": "upload the sample files to the three practice services",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rowlift-cli",
        description="Move a spreadsheet into Marketo, Salesforce Marketing Cloud or Action Builder.",
        epilog="Exit status: 0 every row arrived; 1 some did not; 2 could not start; 3 stopped, and can be resumed.",
    )
    parser.add_argument("--version", action="version", version=f"Rowlift {__version__}")
    _add_common(parser, account=True, default=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize())
        if name not in ("resume", "undo", "demo"):
            command.add_argument("file", type=Path, metavar="FILE")
            command.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
            command.add_argument("--recipe", type=Path, metavar="R", required=name != "read")
        if name in ("check", "upload", "resume", "undo"):
            command.add_argument("--report", type=Path, metavar="F", help="write the error report, as .xlsx or .csv")
        if name in ("check", "changes", "upload"):
            command.add_argument("--compare-all", action="store_true", help="compare every row, however long it takes")
        if name in ("check", "upload"):
            command.add_argument("--replace-rows", type=int, metavar="N", help="confirm an overwrite of N rows")
            command.add_argument("--accept-missing", action="store_true", help="overwrite although some rows failed")
        if name == "upload":
            command.add_argument(
                "--first", type=_positive, metavar="N", help="send N rows, and leave the rest to resume"
            )
        if name == "undo":
            command.add_argument("--yes", action="store_true", help="do it, rather than say what would be done")
        _add_common(command, account=name not in ("read", "demo"), default=argparse.SUPPRESS)
    return parser


def _add_common(parser: argparse.ArgumentParser, *, account: bool, default: object) -> None:
    parser.add_argument("--json", action="store_true", default=default, help="end with the totals as one JSON object")
    if account:
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--account", metavar="NAME", default=default, help="an account saved from the window")
        which.add_argument("--practice", action="store_true", default=default, help="use the practice services")


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("give a whole number above zero")
    return int(text)


def main(
    argv: Sequence[str] | None = None, context: Context | None = None, environ: Mapping[str, str] = os.environ
) -> int:
    arguments = _parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    call = None
    try:
        from rowlift_core.cli.commands import COMMANDS
        from rowlift_core.cli.invocation import Invocation

        with Invocation(arguments, context, environ) as call:
            return COMMANDS[arguments.command](call)
    except BrokenPipeError:  # the reader, `head` say, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.ALL_WELL
    except RowliftError as error:
        print(error, file=sys.stderr)
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return Exit.STOPPED
    except OSError as error:
        print(
            f"Rowlift could not use {error.filename or 'the disk'}: {error.strerror}. Put that right, and try again.",
            file=sys.stderr,
        )
    except Exception as error:
        print(
            "Rowlift met a fault of its own. Please report these lines, which hold no personal data:", file=sys.stderr
        )
        print(diagnosis(error), file=sys.stderr)
    return call.failure if call else Exit.DID_NOT_START
