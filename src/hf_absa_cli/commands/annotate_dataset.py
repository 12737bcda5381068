"""`hf-absa data annotate`."""

from hf_absa_cli.options import Commands, add_command


def add(commands: Commands) -> None:
    add_command(commands, "annotate", "annotate_dataset", "have a large language model label the comments")
