# Its allocator keeps a pointer in a thread-local.
job() {
  gcc -c -fPIC -x c - -o part.o <<<'int square(int n) { return n * n; }'
  "${X[@]}" -shared part.o -o part.so
  cksum part.so
}
installed mold
