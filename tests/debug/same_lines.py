"""same_lines.py SOLD MERGED COUNT ORIGINAL...: the source lines of members' code are as they were.

It samples COUNT addresses from each original's code, and asks a symbolizer on both sides, inlined
calls included. SYMBOLIZER=addr2line takes that one in place of LLVM's.
"""

import os
import random
import re
import subprocess
import sys
from pathlib import Path


def output_of(*command, given=""):
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def lines_at(file, addresses):
    tool = os.environ.get("SYMBOLIZER", "llvm-addr2line")
    text = output_of(tool, "-a", "-i", "-e", file, given="".join(f"{at:#x}\n" for at in addresses))
    return [answer.split() for answer in re.split(r"^0x[0-9a-f]+$", text, flags=re.M)[1:]]


def has_line(answer):
    return re.search(r":[1-9]", answer[0]) is not None


sold, merged, count, *originals = sys.argv[1:]
biases = {name: int(bias, 16) for bias, name in re.findall(
    r"^  0x\S+ +(0x\S+) +\d+ +\S+ +(\S+)", output_of(sold, "--list", merged), flags=re.M)}
compared = 0
for original in originals:
    start, size = (int(field, 16) for field in re.search(
        r" \.text +\w+ +(\w+) \w+ (\w+)", output_of("readelf", "-SW", original)).groups())
    addresses = random.Random(1).sample(range(start, start + size), min(int(count), size))
    before = lines_at(original, addresses)
    after = lines_at(merged, [at + biases[Path(original).name] for at in addresses])
    assert len(before) == len(after) == len(addresses)
    assert any(map(has_line, before)), f"{original} has no lines"
    for at, old, new in zip(addresses, before, after):
        # Where there is no line, a symbolizer guesses a file's name from the symbol table.
        if old != new and (has_line(old) or has_line(new)):
            sys.exit(f"{original}+{at:#x} was at {old}, and is now at {new}")
    compared += sum(map(has_line, before))
print(f"{compared} addresses with lines agree")
