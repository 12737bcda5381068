"""`hf-absa serve`."""

from hf_absa_cli.options import Commands, add_command


def add(commands: Commands) -> None:
    add_command(commands, "serve", "serve", "answer requests over HTTP", reads=False)
