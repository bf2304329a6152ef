"""``python -m airthrift``."""

from airthrift.cli.main import program

program()
