"""The `kenyon` command: argument handling and printing. Work is imported only when it is asked for."""
