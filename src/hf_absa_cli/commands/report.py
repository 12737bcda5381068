"""`hf-absa report`."""

import argparse

from hf_absa_cli.options import (
    DATA_HELP,
    MODEL_HELP,
    SPLITS,
    Commands,
    add_command,
)


def add(commands: Commands) -> None:
    report = add_command(commands, "report", "report", "show a whole file of comments on one HTML page")
    report.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    report.add_argument("file", metavar="FILE", help=DATA_HELP)
    report.add_argument("--output", metavar="FILE", required=True, help="the page to write, such as report.html")
    report.add_argument("--by", metavar="COLUMN", nargs="+", help="break the findings down by these columns")
    report.add_argument("--date-column", metavar="NAME", help="the column of dates, if it has an unusual name")
    report.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="whether 01/02 is 1 February")
    report.add_argument("--split", choices=SPLITS, help="show only this split")
