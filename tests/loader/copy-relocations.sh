# The program's copy of a variable is the only live one, and its pointers are relocated.
library top <<'C'
#include <stdio.h>
static int seven(void) { return 7; }
struct Thing { const char* name; int (*get)(void); int (*put)(const char*); long count; } thing = {"thing", seven, puts, 1};
const char* const words[] = {"sealed", "words"};
char blank[100];
long top(void) { return thing.count + blank[99] + (stdout != 0); }
C
for mode in -pie -no-pie; do
  program $mode "$([[ $mode == -pie ]] && echo -fPIE || echo -fno-PIE)" -ltop <<'C'
#include <stdio.h>
extern struct Thing { const char* name; int (*get)(void); int (*put)(const char*); long count; } thing;
extern const char* const words[2];
extern char blank[100], **environ;
long top(void);
int main(void) { ++thing.count; ++blank[99]; thing.put(thing.name); fprintf(stdout, "%d %s %ld %d\n", thing.get(), words[1], top(), !environ); }
C
  both_ways
  as_program --export=root --fixed-address
done
