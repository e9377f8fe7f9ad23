# The program's copy of a variable is the only live one, and its pointers are relocated.
thing='struct Thing {
  const char* name;
  int (*get)(void);
  int (*put)(const char*);
  long count;
};'
library top <<C
#include <stdio.h>
$thing
static int seven(void) { return 7; }
struct Thing thing = {"thing", seven, puts, 1};
const char* const words[] = {"constant", "words"};
char blank[100];
void top(void) { fprintf(stdout, "library sees: count %ld, blank %d\n", thing.count, blank[99]); }
C
for mode in -pie -no-pie; do
  program $mode "$([[ $mode == -pie ]] && echo -fPIE || echo -fno-PIE)" -ltop <<C
#include <stdio.h>
$thing
extern struct Thing thing;
extern const char* const words[2];
extern char blank[100], **environ;
void top(void);
int main(void) {
  ++thing.count;
  ++blank[99];
  thing.put(thing.name);
  fprintf(stdout, "get: %d\nword: %s\nhas environ: %d\n", thing.get(), words[1], environ != 0);
  top();
}
C
  both_ways
  as_program --export=root --fixed-address
  printed 'library sees: count 2, blank 1'
done
