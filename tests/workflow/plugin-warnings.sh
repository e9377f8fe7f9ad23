# What merged plugins cannot have is said, and following each hint gives a file that works.
opens() {
  opener top "${@:2}" <<C
int top(void) {
  void* plugin = load("$1", RTLD_NOW);
  if (plugin) call("work", plugin, "work");
  return 0;
}
C
}
follow_hint() {
  local flags
  read -ra flags <<<"$(grep -oE -- '--(add-plugin|include-so) [^ ,;]+' said | tr '\n' ' ')"
  ((${#flags[@]} > 0)) || fail "there is no hint"
  as_program "$@" "${flags[@]}" --fatal-warnings
}
works() { library "$@" <<<'int work(void) { return 7; }'; }
merged=(in/main -o out/main)

# A guess is only a note.
works plug
opens libplug.so
caller
says 'note: .*seem to open' merge "${merged[@]}" --fatal-warnings
follow_hint
never_says . merge "${merged[@]}" -e libplug.so
# A driver's parts belong to the host, and a library that cannot be merged is not suggested.
works GLX_nvidia
opens libGLX_nvidia.so
never_says . merge "${merged[@]}"
works gone
works orphan -lgone
rm in/libgone.so
opens liborphan.so
never_says . merge "${merged[@]}"

# cuDNN is known to need its parts, whose names it puts together at run time.
compile c in/libcudnn_ops.so.9 -shared -fPIC -Wl,-soname,libcudnn_ops.so.9 <<<'int work(void) { return 9; }'
opener cudnn <<'C'
int base(void) {
  char name[99];
  sprintf(name, "libcudnn_%s.so.%d", getenv("PART") ?: "ops", 9);
  call("work", load(name, RTLD_NOW), "work");
  return 0;
}
C
library top -lcudnn <<'C'
int base(void);
int top(void) { return base(); }
C
warns 'libraries that members need' "${merged[@]}"
says . merge "${merged[@]}"
follow_hint

opens libplug.so
library plug <<<'__thread char room[1 << 20];'
warns 'plugins have 1.* of thread-local storage' "${merged[@]}" --add-plugin libplug.so

works plug -Wl,-z,execstack
warns 'plugin libplug.so asks for an executable stack' "${merged[@]}" --add-plugin libplug.so
says 'STACK.* RW ' readelf -lW out/main

works nss_test
warns 'only the C library opens libnss_test.so' "${merged[@]}" --add-plugin libnss_test.so

# A thread's copy of `place` is made before any plugin is opened.
library base <<<'int base;'
library plug -lbase <<'C'
#include <stdio.h>
__thread int (*place)(const char*) = puts;
int work(void) { return place("through a thread-local") >= 0; }
C
warns 'all plugins are bound at start-up' "${merged[@]}" --add-plugin libplug.so
as_program --add-plugin libplug.so
warns 'libbase.so was needed only by a plugin' "${merged[@]}" --add-plugin libplug.so -e libbase
library needy <<'C'
extern int absent;
int* needy = &absent;
C
warns 'plugin libneedy.so has undefined symbols' "${merged[@]}" --add-plugin libplug.so --add-plugin libneedy.so

# Only members' calls reach the runtime.
works plug
opens libplug.so
warns 'no merged library calls dlopen' "${merged[@]}" --add-plugin libplug.so -e libtop

# Two plugins each have their own library of one name.
for n in 1 2; do
  mkdir in/pack$n
  library shared <<<"int shared = $n;"
  compile c in/pack$n/mod.so -shared -fPIC -lshared </dev/null
  mv in/libshared.so in/pack$n/
done
warns 'will get another libshared.so' "${merged[@]}" --add-plugin in/pack1/mod.so --add-plugin in/pack2/mod.so

# A file that stays outside cannot use a merged plugin. No search would find this one for it.
mkdir -p in/mods/core
works engine
library addon -lengine <<'C'
int work(void);
int more(void) { return work() + 1; }
C
mv in/libengine.so in/mods/core/
mv in/libaddon.so in/mods/
opener top '-Wl,-rpath,$ORIGIN/mods:$ORIGIN/mods/core' <<'C'
int top(void) {
  load("libengine.so", RTLD_NOW);
  call("more", load("libaddon.so", RTLD_NOW), "more");
  return 0;
}
C
warns 'libaddon.so stays outside, and cannot use the merged plugin libengine.so' "${merged[@]}" --add-plugin libengine.so
as_program --add-plugin-dir in/mods --fatal-warnings
