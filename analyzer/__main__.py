"""The start of the command. Nothing heavy is imported until a signal or a lack of memory can be handled."""

import gc
import os
import signal
import sys

from whycopy.base import memory

_FAILED = 2


def main() -> None:
    # The IR is one big cycle that lives until its batch is done; scanning it again and again finds nothing.
    gc.set_threshold(1_000_000, 50, 50)
    if sys.stdout is None or sys.stderr is None:
        sys.exit(_FAILED)
    out_of_memory = f"error: {memory.advice()}\n".encode()
    signals = [
        number
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN
    ]
    try:
        # There is nothing to clean up yet, and an import may swallow an exception or turn it into another.
        for number in signals:
            signal.signal(number, lambda number, _: os._exit(128 + number))
        from whycopy.cli import run

        # As an exception, a signal also removes temporary files and stops the engine.
        for number in signals:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        run()
    except Exception as error:
        if memory.is_exhausted(error):
            os.write(sys.stderr.fileno(), out_of_memory)
            os._exit(_FAILED)
        sys.excepthook(type(error), error, error.__traceback__)
        # Python's own status would be 1, which means that a gate has failed.
        print("error: this is a fault in whycopy, or in its installation", file=sys.stderr)
        sys.exit(_FAILED)
    finally:
        # Nor is there any use in collecting the IR on the way out.
        gc.freeze()


if __name__ == "__main__":
    main()
