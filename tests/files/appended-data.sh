# Data after the end of an ELF file is not carried over, and sold says so.
need llvm-objcopy
for headers in kept stripped; do
  for file in main libbase.so; do
    simple_closure
    [[ $headers == kept ]] || llvm-objcopy --strip-sections in/$file
    never_says . merge in/main -o out/main
    echo payload >>in/$file
    warns "$file has 8 B of data appended" in/main -o out/main
  done
done
