"""`hf-absa label`."""

from hf_absa_cli.options import Commands, add_aspects, add_command, add_data


def add(commands: Commands) -> None:
    label = add_command(commands, "label", "label", "label comments on a page in your browser")
    add_data(label)
    label.add_argument("--labels", metavar="FILE", required=True, help="the file of labels to make or to go on with")
    add_aspects(label, "aspects to begin with (default: choose them on the page)")
    label.add_argument("--port", metavar="N", type=int, help="the port (default: any that is free)")
    label.add_argument("--no-browser", dest="browser", action="store_false", help="only print the page's address")
