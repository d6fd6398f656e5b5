"""Starts the `passtime` command in a process whose settings were made for a build, and not for passtime."""

import gc
import sys

from passtime.import_path import put_own_modules_first


def main() -> None:
    """Each import waits for the step that makes it safe."""
    # Modules and profiles are many objects with little garbage, which the default would search too often.
    gc.set_threshold(200_000)
    put_own_modules_first()

    from passtime.launch import inheritance, limits, signals

    inheritance.take_from_launcher()
    if (command := limits.command_to_run(sys.argv[1:])) and (reason := limits.obstacle()):
        from passtime.launch.shell import run_unprofiled

        run_unprofiled(command, reason)
    limits.bound_thread_stacks()
    try:
        signals.interrupt_once()

        from passtime.cli.main import main as commands

        commands(prog_name="passtime")
    except KeyboardInterrupt:
        signals.hold_until_exit()
        sys.exit(signals.INTERRUPTED)
    finally:
        gc.freeze()  # or Python would take it all apart as it exits, which is a tenth of a short run


if __name__ == "__main__":
    main()
