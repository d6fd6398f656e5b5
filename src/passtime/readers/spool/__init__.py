"""Reads what the processes of a run leave in its spool, while they run or after passtime was killed."""
