"""What each word of the `aifabric` command does. `cli.py` reads the words."""
