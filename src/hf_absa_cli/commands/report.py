"""`hf-absa report`."""

import argparse

from hf_absa_cli.options import MODEL_HELP, SPLITS, Commands, add_command, add_data


def add(commands: Commands) -> None:
    report = add_command(commands, "report", "report", "show a whole file of comments on one HTML page")
    report.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    add_data(report, "file")
    report.add_argument("--output", metavar="FILE", required=True, help="the page to write, such as report.html")
    report.add_argument("--overwrite", action="store_true", help="replace the output even if it is not a report")
    report.add_argument("--by", metavar="COLUMN", nargs="+", help="break the findings down by these columns")
    report.add_argument("--date-column", metavar="NAME", help="the column of dates, if it has an unusual name")
    report.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="whether 01/02 is 1 February")
    report.add_argument(
        "--themes",
        action=argparse.BooleanOptionalAction,
        help="find themes within the complaints, downloading LaBSE (1.9 GB) if need be (default: if it is here)",
    )
    report.add_argument("--split", choices=SPLITS, help="show only this split")
