"""damage_data.py PROGRAM COMMAND...: changes each field of what describes carried data in turn."""

import struct
import subprocess
import sys
from pathlib import Path

good = Path(sys.argv[1]).read_bytes()
header = good.rindex(b"CRGOsold\0") + 16
NEW_FIELDS, NODE_SIZE = header + 144, 64


def array(position: int) -> tuple[int, int]:
    offset, count = struct.unpack_from("<II", good, position)
    assert count > 0
    return header + offset, count


def refused(offset: int) -> str:
    bad = bytearray(good)
    bad[offset] ^= 1
    Path("bad").write_bytes(bad)
    result = subprocess.run([*sys.argv[2:], "bad"], capture_output=True, text=True, check=False)
    assert result.returncode == 1, (divmod(offset - nodes[0], NODE_SIZE), result.stderr)
    return result.stderr


fallbacks, nodes, passages, requests = (array(NEW_FIELDS + 8 * i) for i in range(1, 5))
patches = array(header + 96)
assert "folder that the launcher knows" in refused(NEW_FIELDS)
assert "folder that the launcher knows" in refused(NEW_FIELDS + 4)
assert "list of passages" in refused(passages[0])
assert "tell the descriptors" in refused(NEW_FIELDS + 44)
assert "has changed since the merge" in refused(good.index(b"carried words"))
refused(fallbacks[0])
refused(requests[0] + 4)

# --check-only takes the stored times for true, since a file that is only touched has not changed.
for node in range(nodes[1]):
    for field in (0, 4, 8, 12, 16, 20, 24, 28, 32, 48, 56):
        if (node, field) != (0, 4):  # the root's name is empty, and so may the next string be
            refused(nodes[0] + node * NODE_SIZE + field)
for patch in range(0, patches[1], 20):
    assert "patch" in refused(patches[0] + patch * 48 + 16)
