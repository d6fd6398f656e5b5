"""What a change would buy, and whether one has changed anything."""
