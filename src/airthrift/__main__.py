"""``python -m airthrift``."""

from airthrift.cli.main import main

main()
