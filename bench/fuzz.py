"""Feed damaged fixtures to the frontend, and some of those that still parse to `explain` and `fold`.

Usage: python -m bench.fuzz [SECONDS [FOLDER...]]

The folders hold further .mlir files to start from. Each kind of traceback or hang is saved once, in build/fuzz/.
"""

import random
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.support.mutations import analyze_cleanly, mutated, read_cleanly, seeds
from whycopy.frontend.source import encode

FAILURES = Path("build/fuzz")
HANG_SECONDS = 20


def hang(*_):
    raise TimeoutError(f"no result after {HANG_SECONDS} s of processor time")


def main(seconds="600", *folders):
    texts, generator = seeds(*map(Path, folders)), random.Random()
    counts, failures = Counter(), set()
    signal.signal(signal.SIGPROF, hang)
    start, analyzing = time.monotonic(), 0.0
    while (elapsed := time.monotonic() - start) < float(seconds):
        text = mutated(generator.choice(texts), generator)
        counts["inputs"] += 1
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        try:
            parsed = read_cleanly(text)
            counts["parsed"] += parsed
            # The analysis is far slower than the frontend, and gets a third of the time.
            if parsed and analyzing < elapsed / 3:
                counts["analyzed"] += 1
                analyze_cleanly(text)
                analyzing += time.monotonic() - start - elapsed
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}") not in failures:
                failures.add(kind)
                FAILURES.mkdir(parents=True, exist_ok=True)
                (FAILURES / f"{kind}.mlir").write_bytes(encode(text))
                print(f"{FAILURES / kind}.mlir\n{traceback.format_exc(limit=-3)}", flush=True)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(*(f"{count:,} {name};" for name, count in counts.items()), f"{len(failures)} kinds of failure")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
