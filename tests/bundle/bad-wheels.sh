# A bad wheel gets a refusal that names the entry, and nothing is written.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
mkdir -p tree/pkg
seq 50000 >tree/pkg/numbers.txt
fails() {
  says "$WHEEL: .*$1" not timeout 20 "$SOLD" --bundle "$WHEEL" -o out/wheels
  expect '' "$(ls -A out)"
  pack
}
pack
for name in ../escaped pkg/../../escaped "$PWD/escaped"; do
  wheel_tool append "$WHEEL" "$name"
  fails "the entry $name leads outside"
done
[[ ! -e escaped ]]
for name in pkg/numbers.txt ./pkg//numbers.txt; do
  wheel_tool append "$WHEEL" $name
  fails 'the entry pkg/numbers.txt is a duplicate'
done
wheel_tool append "$WHEEL" pkg-1.0.data/purelib/pkg/numbers.txt
fails 'purelib/pkg/numbers.txt would be installed where another is'
wheel_tool append "$WHEEL" pkg/numbers.txt/below
fails 'the entry pkg/numbers.txt/below'
wheel_tool claim "$WHEEL" pkg/numbers.txt 4000000000
fails 'the entry pkg/numbers.txt would expand it past the limit'
wheel_tool claim "$WHEEL" pkg/numbers.txt 10
fails 'the entry pkg/numbers.txt cannot be read'
printf damage | dd of="$WHEEL" bs=1 seek=5000 conv=notrunc status=none
fails 'the entry pkg/numbers.txt cannot be read'
truncate -s 5000 "$WHEEL"
fails 'cannot open as a zip archive'
wheel_tool append "$WHEEL" other.dist-info/WHEEL
fails 'several .dist-info folders'
python3 -m zipfile -c "$WHEEL" tree
fails 'it is not a wheel'
says 'has to name a folder' not sold --bundle "$WHEEL" -o out/name.whl
WHEEL=pkg.whl
wheel_tool pack tree pkg-1-a-b-c.whl
cp pkg-1-a-b-c.whl $WHEEL
says 'not named like a wheel' not sold --bundle $WHEEL -o out
WHEEL=pkg-1.0-cp311-cp311-win_amd64.whl
pack
fails "'win_amd64' is not the tag of Linux"
