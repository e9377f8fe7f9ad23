"""damage.py MERGED COUNT COMMAND...: the command must reject 95% of copies with one byte wrong.

Most loaded bytes of a small file are padding, so a second round picks among the others alone.
"""

import random
import struct
import subprocess
import sys
from pathlib import Path

data = Path(sys.argv[1]).read_bytes()
count = int(sys.argv[2])
table, headers = struct.unpack_from("<Q", data, 32)[0], struct.unpack_from("<H", data, 56)[0]
loaded = []
for index in range(headers):
    kind, _, offset, _, _, size = struct.unpack_from("<IIQQQQ", data, table + 56 * index)
    if kind == 1:
        loaded += range(offset, offset + size)

# A command that rejects everything, if only for a wrong flag, would seem to catch all damage.
Path("damaged").write_bytes(data)
control = subprocess.run(sys.argv[3:] + ["damaged"], capture_output=True, text=True)
if control.returncode != 0:
    sys.exit(f"the command rejects the undamaged file: {control.stderr}")

generator = random.Random(1)
for name, places in ("loaded", loaded), ("non-zero", [at for at in loaded if data[at]]):
    missed = []
    for at in generator.sample(places, count):
        copy = bytearray(data)
        copy[at] ^= generator.randrange(1, 256)
        Path("damaged").write_bytes(copy)
        result = subprocess.run(sys.argv[3:] + ["damaged"], capture_output=True)
        if result.returncode not in (0, 1):
            sys.exit(f"exit status {result.returncode} for offset {at:#x}: {result.stderr}")
        if result.returncode == 0:
            missed.append(hex(at))
    print(f"caught {count - len(missed)} of {count} {name} bytes; missed {missed}")
    if len(missed) > count * 0.05:
        sys.exit(1)
