# Format 1 files that will crash under some loaders still check, with a warning that says so.
only_on x86_64
tar xf "$TESTS/compatibility/faulty-format-1.tar.xz"
# warns_of EFFECT FOLDER
warns_of() {
  says "warning: $2/merged was written by an earlier sold, and will $1" sold --check-only -i "$2/main" -o "$2/merged"
  grep -q 'hint: *merge again' said
  not sold --check-only -i "$2/main" -o "$2/merged" --fatal-warnings 2>said
  merge "$2/main" -o "$2/again"
  never_says . sold --check-only -i "$2/main" -o "$2/again"
}
warns_of 'crash under glibc 2.44' gcc

# As an input, such a file gives an output that is sound.
merge gcc/merged -o gcc/twice
expect 'thread-local: word' "$(gcc/twice)"

under musl
warns_of "crash in musl's malloc" musl-gcc

under newest
for file in again twice; do expect 'thread-local: word' "$("${RUN_BY_NAME[@]}" gcc/$file)"; done
