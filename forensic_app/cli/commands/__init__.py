"""One module per group of commands. Each lists its own in `COMMANDS`."""
