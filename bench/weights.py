"""Time and memory on a file that is mostly weights, against reading and hashing it.

Usage: python -m bench.weights [MIB]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HASH = "import hashlib, sys; hashlib.sha256(open(sys.argv[1], 'rb').read()).digest()"
TYPE = "tensor<{count}xf32>"
START = "func.func @f(%v: f32, %i: index) -> {type} {{\n  %w = "
END = "\n  %n = tensor.insert %v into %w[%i] : {type}\n  return %n : {type}\n}}\n"
# The text before and behind the weights.
FORMS = {
    "dense": (START + 'arith.constant dense<"0x', '"> : {type}' + END),
    "generic": (START + '"arith.constant"() <{{value = dense<"0x', '"> : {type}}}> : () -> {type}' + END),
    "resource": (
        START
        + "arith.constant dense_resource<w> : {type}"
        + END
        + '{{-# dialect_resources: {{builtin: {{w: "0x04000000',
        '"}}}} #-}}\n',
    ),
}
MOST_TIME, MOST_MEMORY = 10, 3


def measure(*arguments):
    """Processor seconds and peak bytes."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main(mebibytes="1024"):
    size, failed = int(mebibytes) << 20, False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "weights.mlir")
        os.environ["WHYCOPY_CACHE"] = folder
        measure("-c", "import whycopy; whycopy.analyze('func.func private @translate_the_rules()')")
        for form, texts in FORMS.items():
            before, behind = (text.format(type=TYPE.format(count=size // 8)) for text in texts)
            with path.open("w") as file:
                file.writelines([before, *["3F80A1C0" * (1 << 17)] * int(mebibytes), behind])
            hashing, _ = measure("-c", HASH, str(path))
            for command in ("explain", "analyze", "fold"):
                # An empty result cache, so that the digest of the file is part of the time.
                shutil.rmtree(Path(folder, "results"), ignore_errors=True)
                seconds, peak = measure("-m", "whycopy", command, str(path))
                ratios = f"{seconds / hashing:.1f} times hashing, {peak / size:.2f} times the size"
                print(f"{form} {command}: {seconds:.1f} s, {ratios}", flush=True)
                failed = failed or seconds > MOST_TIME * hashing or peak > MOST_MEMORY * size
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
