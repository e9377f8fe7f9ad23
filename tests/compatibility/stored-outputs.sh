# Outputs that earlier releases wrote stay usable. Each format-N.tar.xz holds the inputs and the
# outputs that make-archive built when N was the newest format; never rebuild one.
only_on x86_64
for archive in "$TESTS"/compatibility/format-*.tar.xz; do
  rm -rf in stored
  tar xf "$archive"
  for root in main libtop.so; do
    says ' libbase.so$' sold --list stored/$root
    says '^libbase.so 0x[0-9a-f]+ base\+0x0$' sold --locate "$(nm stored/$root | awk '$3 == "base" { print $1 }')" stored/$root
    sold --check-only -i in/$root -o stored/$root --fatal-warnings
  done

  # As inputs, they take in the library that they had kept.
  merge stored/main -o out/main -L in --fatal-warnings
  expect 42 "$(out/main)"
  merge stored/libtop.so -o out/libtop.so -L in
  cp in/main out/main
  expect 42 "$(out/main)"
done
