"""`hf-absa label`."""

from hf_absa_cli.options import Commands, add_command


def add(commands: Commands) -> None:
    add_command(commands, "label", "label", "label comments on a page in your browser")
