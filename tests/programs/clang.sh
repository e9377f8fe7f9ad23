job() { echo 'int square(int n) { return n * n; }' | "${X[@]}" -O2 -S -x c - -o -; }
installed clang
