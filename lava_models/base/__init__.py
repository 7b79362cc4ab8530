"""What every package stands on: errors, settings, safe writing, and cores."""
