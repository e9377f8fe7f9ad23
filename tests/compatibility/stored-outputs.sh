# Outputs that earlier releases wrote stay usable. Each format-N.tar.xz holds the inputs and the
# outputs that make-archive built when N was the newest format; never rebuild one.
only_on x86_64
for archive in "$TESTS"/compatibility/format-*.tar.xz; do
  rm -rf in stored
  tar xpf "$archive"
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

  [[ $archive != */format-1.* ]] || continue
  # This one carries a mock of glibc, so only the program within can run.
  says 'libc.so.6 \(1 patch\)' sold --list stored/alone
  sold --check-only -i in/alone -o stored/alone -L in/system/lib --fatal-warnings
  rm -rf files
  sold --extract stored/alone -o files
  cmp files/libc.so.6 in/system/lib/libc.so.6
  merge stored/alone -o out/alone -L in --no-warn no-longer-standalone --fatal-warnings
  expect 31 "$(out/alone)"

  [[ $archive != */format-2.* ]] || continue
  says ' /opt/app/link -> folder/text$' sold --list stored/with-data
  sold --check-only -i in/alone -o stored/with-data -L in/system/lib --fatal-warnings \
    --add-file /opt/app=in/data --add-fallback /etc/text=in/data/folder/text
  rm -rf files
  sold --extract stored/with-data -o files
  diff -r in/data "$(dirname "$(find files -name link)")"
done
