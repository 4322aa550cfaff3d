"""A task for a worker process to unpickle, which is why it has a module of its own."""


class FillMemoryAndSpin:
    """Does on purpose what CPython does when it has no memory left to enter an exception handler."""

    def run(self, sources):
        held = None
        while True:
            try:
                held = (held, bytes(100_000))
            except MemoryError:
                continue
