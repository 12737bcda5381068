"""`python -m hf_absa` is the `hf-absa` command."""

import sys

from hf_absa_cli.main import main

if __name__ == "__main__":
    sys.exit(main())
