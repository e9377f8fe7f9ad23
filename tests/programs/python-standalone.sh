# Python and its library, in one file and an empty root.
need /usr/bin/python3
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
script='import decimal, json, os, sqlite3, zlib
print(json.dumps(sqlite3.connect(":memory:").execute("select 6 * 7").fetchall()), decimal.Decimal(1) / 7, "\xe9".upper())
print(zlib.crc32(" ".join(sorted(os.listdir(os.path.dirname(json.__file__)))).encode()))'
LC_ALL=C.UTF-8 /usr/bin/python3 -BS -c "$script" >want
merge /usr/bin/python3 -o out/python3 --standalone --add-file "/usr/lib/$(basename "$(realpath /usr/bin/python3)")"
LC_ALL=en_US.UTF-8 jailed /python3 -S -c "$script" | diff want -
