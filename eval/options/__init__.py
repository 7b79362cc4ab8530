"""What each protocol can be given. The command's help reads this, so nothing here loads NumPy."""
