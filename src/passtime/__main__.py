"""Starts the `passtime` command in a process whose settings were made for a build, and not for passtime."""

import sys

from passtime.import_path import put_own_modules_first


def main() -> None:
    """Each import waits for the step that makes it safe."""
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


if __name__ == "__main__":
    main()
