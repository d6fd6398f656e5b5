"""The model behind `replay.py`, which is the only way in.

jobs.py        the tree of processes, and which of them are build tools
real.py        what each job waited for, from the tool's graph
inferred.py    the same, guessed from the timeline
plan.py        from jobs to tasks, under a change
scheduler.py   from tasks to times
"""
