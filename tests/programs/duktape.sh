# A JavaScript engine, built here from Debian's copy of its source so that it can be had for musl.
source=/usr/share/duktape
[[ -e $source/duktape.c ]] || skip "duktape-dev is not installed"
library duktape -O0 -I$source -lm <$source/duktape.c
library top -I$source -lduktape <<'C'
#include <duktape.h>
#include <stdio.h>
int top(void) {
  duk_context* context = duk_create_heap_default();
  duk_eval_string(context,
                  "var roots = [];"
                  "for (var i = 1; i < 5000; ++i) roots.push({value: Math.sqrt(i)});"
                  "try { null.field; } catch (error) { roots.push(error.name); }"
                  "JSON.stringify(roots.slice(-3))");
  printf("result: %s\n", duk_get_string(context, -1));
  duk_destroy_heap(context);
  return 0;
}
C
caller
both_ways
says 'result: .*70\.7.*TypeError' cat got
