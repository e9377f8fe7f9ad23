# A merged library or program is an input like any other.
many_libraries
library base <<<'__thread int count = 5; const char* word = "word"; int puts(const char*); __attribute__((constructor)) static void start(void) { puts("base"); } int base(void) { return count++; }'
library middle -lbase <<<'static __thread int own = 2; int base(void); int middle(void) { return base() + own++; }'
library top -lmiddle "${PADDING[@]}" <<<'int middle(void), pad(void); int top(void) { return middle() + pad(); }'
for mode in -pie -no-pie; do
  program $mode -ltop -lbase <<<'int printf(const char*, ...), top(void); extern const char* word; __thread int mine = 1; int main(void) { printf("%d %s %d\n", top(), word, mine); }'
  cp in/main original
  merge in/main -o in/main -e libbase
  as_program
  cp original in/main
done
cp want first
merge in/libmiddle.so -o in/libmiddle.so -e libbase
merge in/libtop.so -o in/libtop.so -e libbase
as_program
diff first got
