"""`hf-absa topics`."""

from hf_absa_cli.options import Commands, add_command


def add(commands: Commands) -> None:
    add_command(commands, "topics", "topics", "find what unlabelled comments are about")
