"""One module per protocol, each with `run(setup) -> Result`."""
