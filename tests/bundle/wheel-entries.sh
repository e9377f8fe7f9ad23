# Entries keep their names, WHEEL stays valid, and --exclude-dir reaches into a wheel.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
library base <<<'int base(void) { return 1; }'
root pkg/a.so -lbase <<<'int base(void); int run(void) { return base(); }'
root pkg-1.0.data/platlib/pkg/vendor/left.so <<<'int left;'
head -c 200 tree/pkg/a.so >tree/pkg/broken.so
mkdir tree/pkg/samples; mv tree/pkg/broken.so tree/pkg/samples/
seq 1 1500000 >tree/pkg/large.txt
pack
says 'give its folder to --exclude-dir' not bundle_wheel
for name in ./pkg/dotted.txt pkg//doubled.txt $'pkg/bell\a.txt' 'pkg/back\slash.txt' pkg/né.txt pkg/unmarked-XX.txt; do
  wheel_tool edit "$WHEEL" "$name" text
done
wheel_tool edit "$WHEEL" pkg-1.0.dist-info/WHEEL "Wheel-Version: 1.0
Generator: one
 Tag: that goes on
tag: cp311-cp311-linux_$TARGET
  and is folded
$(seq -f 'X-Field-%g: value' 5000)

A stray line."
# Bytes that are UTF-8, without the mark that says so, as some zip programs write them.
LC_ALL=C sed -i 's/unmarked-XX/unmarked-\xc3\xa9/g' "$WHEEL"
excluded=(--exclude-dir pkg/samples/ --exclude-dir "$WHEEL/pkg-1.0.data/platlib/pkg/vendor")
bundle_wheel "${excluded[@]}" --fatal-warnings
sold --check-only --bundle "$WHEEL" -o out/wheels "${excluded[@]}"
wheel_tool unpack out/wheels/*.whl site
cmp {tree,site}/pkg/large.txt
cmp {tree,site}/pkg/samples/broken.so
cmp {tree,site}/pkg-1.0.data/platlib/pkg/vendor/left.so
python3 - "$WHEEL" out/wheels/*.whl <<'PYTHON'
import email, sys, zipfile
before, after = (zipfile.ZipFile(path) for path in sys.argv[1:])
def names(wheel):
    return {entry.orig_filename for entry in wheel.infolist()}
assert names(before) <= names(after), names(before) - names(after)
fields = email.message_from_bytes(after.read("pkg-1.0.dist-info/WHEEL"))
assert not fields.defects and not fields.get_payload()
assert fields["Generator"] == "one\n Tag: that goes on" and fields["X-Field-5000"] == "value"
assert fields.get_all("Tag") and all("manylinux" in tag for tag in fields.get_all("Tag"))
PYTHON
