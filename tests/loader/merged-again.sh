# A merged library or program is an input like any other.
many_libraries
library base <<C
$(announce base)
__thread int count = 5;
const char* word = "word";
int base(void) { return count++; }
C
library middle -lbase <<'C'
static __thread int own = 2;
static __thread const char* volatile own_pointer = "\1";
int base(void);
int middle(void) { return base() + own++ + *own_pointer; }
C
library top -lmiddle "${PADDING[@]}" <<'C'
int middle(void), pad(void);
int top(void) { return middle() + pad(); }
C
for mode in -pie -no-pie; do
  program $mode -ltop -lbase <<'C'
#include <stdio.h>
int top(void);
extern const char* word;
__thread int mine = 1;
int main(void) { printf("top: %d\nword: %s\nmine: %d\n", top(), word, mine); }
C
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
