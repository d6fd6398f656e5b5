"""What the readers share to turn rows of figures into a process."""
