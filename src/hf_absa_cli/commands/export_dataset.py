"""`hf-absa data export`."""

from hf_absa_cli.options import DATA_HELP, Commands, add_command, add_push


def add(commands: Commands) -> None:
    export = add_command(commands, "export", "export_dataset", "write the splits as a Parquet folder with a card")
    export.add_argument("data", metavar="DATA", help=DATA_HELP)
    export.add_argument("--output", metavar="DIR", required=True, help="a new or empty folder")
    export.add_argument("--card", metavar="FILE", help="Markdown to start the card with")
    add_push(export)
