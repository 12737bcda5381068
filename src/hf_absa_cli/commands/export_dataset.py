"""`hf-absa data export`."""

from hf_absa_cli.options import Commands, add_command, add_data, add_push


def add(commands: Commands) -> None:
    export = add_command(commands, "export", "export_dataset", "write the splits as a Parquet folder with a card")
    add_data(export)
    export.add_argument("--output", metavar="DIR", required=True, help="a new or empty folder")
    export.add_argument("--card", metavar="FILE", help="Markdown to start the card with")
    add_push(export)
