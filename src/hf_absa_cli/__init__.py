"""The command line: parsing and printing. Apart from `hf_absa`, so that --help does not import torch."""
