"""The `inconseg` command, one file per subcommand."""
