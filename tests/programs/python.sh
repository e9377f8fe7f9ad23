# It has a fixed address, and its extension modules bind to it.
job() { "${X[@]}" -c 'import ctypes, hashlib, sqlite3, zlib; print(zlib.adler32(hashlib.sha1(b"x").digest()), ctypes.CDLL(None).labs(-5))'; }
installed /usr/bin/python3
