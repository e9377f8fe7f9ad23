"""Packs, unpacks and edits wheels with Python's own zip and CSV code, as installers do.

pack FOLDER WHEEL
unpack WHEEL FOLDER    fails unless RECORD is right
put WHEEL NAME TEXT    adds or replaces an entry, and leaves RECORD as it is
edit WHEEL NAME TEXT   the same, and mends RECORD
append WHEEL NAME      adds an entry, even if there is one of that name
flip WHEEL NAME OFFSET changes a bit of an entry, and mends RECORD
claim WHEEL NAME SIZE  makes the directory state another size for an entry
"""

import base64
import csv
import hashlib
import io
import struct
import sys
import warnings
import zipfile
from pathlib import Path

INFO = "pkg-1.0.dist-info"
RECORD = f"{INFO}/RECORD"
Entries = dict[str, tuple[bytes, int]]  # contents and mode, by name


def rows_of(entries: Entries) -> list[list[str]]:
    def digest(data: bytes) -> str:
        return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")

    return [[name, f"sha256={digest(data)}", str(len(data))] for name, (data, _) in entries.items()
            if name != RECORD and not name.endswith("/")] + [[RECORD, "", ""]]


def read(wheel: str) -> Entries:
    with zipfile.ZipFile(wheel) as archive:
        return {info.filename: (archive.read(info), info.external_attr >> 16)
                for info in archive.infolist()}


def write(wheel: str, entries: Entries, mend: bool) -> None:
    if mend:
        text = io.StringIO()
        csv.writer(text).writerows(rows_of(entries))
        entries[RECORD] = text.getvalue().encode(), 0o100644
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, (data, mode) in entries.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = mode << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)


def pack(folder: str, wheel: str) -> None:
    entries = {path.relative_to(folder).as_posix() + "/" * path.is_dir():
               (b"" if path.is_dir() else path.read_bytes(), path.stat().st_mode)
               for path in sorted(Path(folder).rglob("*"))}
    tag = Path(wheel).stem.split("-", 2)[2]
    description = f"Wheel-Version: 1.0\r\nRoot-Is-Purelib: false\r\nTag: {tag}\r\n\r\n"
    for name, text in (("METADATA", "Metadata-Version: 2.1\nName: pkg\nVersion: 1.0\n"),
                       ("WHEEL", description)):
        entries[f"{INFO}/{name}"] = text.encode(), 0o100644
    write(wheel, entries, mend=True)


def unpack(wheel: str, folder: str) -> None:
    entries = read(wheel)
    listed = csv.reader(io.StringIO(entries[RECORD][0].decode(), newline=""))
    if sorted(listed) != sorted(rows_of(entries)):
        sys.exit("RECORD is wrong")
    for name, (data, mode) in entries.items():
        if not name.endswith("/"):
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(mode & 0o777)


def claim(wheel: str, name: str, size: int) -> None:
    data = bytearray(Path(wheel).read_bytes())
    name_offset, size_offset = 46, 24  # within an entry of the central directory
    struct.pack_into("<I", data, data.rindex(name.encode()) - name_offset + size_offset, size)
    Path(wheel).write_bytes(data)


def main(command: str, first: str, second: str, third: str = "") -> None:
    if command in ("pack", "unpack"):
        (pack if command == "pack" else unpack)(first, second)
    elif command == "claim":
        claim(first, second, int(third))
    elif command == "flip":
        entries = read(first)
        data = bytearray(entries[second][0])
        data[int(third)] ^= 4
        write(first, {**entries, second: (bytes(data), entries[second][1])}, mend=True)
    elif command == "append":
        with warnings.catch_warnings(), zipfile.ZipFile(first, "a") as archive:
            warnings.simplefilter("ignore")
            archive.writestr(zipfile.ZipInfo(second), "text")
    else:
        write(first, {**read(first), second: (third.encode(), 0o100644)}, mend=command == "edit")


if __name__ == "__main__":
    main(*sys.argv[1:])
