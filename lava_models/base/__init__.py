"""What every package stands on: errors, settings, safe writing, cores, and a circuit's plain form."""
