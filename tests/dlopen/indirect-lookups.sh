# dlopen that was found by dlsym knows the members, dlopen(NULL) agrees with RTLD_DEFAULT, and
# RTLD_NEXT only goes forward.
for n in 1 2 3; do
  opener layer$n <<C
int shared(void) { return $n; }
int only_in_$n(void) { return $n; }
void look_from_$n(void) {
  call("next shared after $n", RTLD_NEXT, "shared");
  call("next only_in_1 after $n", RTLD_NEXT, "only_in_1");
  call("next only_in_3 after $n", RTLD_NEXT, "only_in_3");
}
C
done
library plug <<<'int from_plugin(void) { return 7; }'
opener top -llayer1 -llayer2 -llayer3 <<'C'
void look_from_1(void), look_from_2(void), look_from_3(void);
int top(void) {
  void* (*found_dlopen)(const char*, int) = dlsym(RTLD_DEFAULT, "dlopen");
  call("through a found dlopen", found_dlopen("liblayer2.so", RTLD_NOW), "shared");
  void* everything = dlopen(NULL, RTLD_NOW);
  call("dlopen(NULL)", everything, "only_in_2");
  call("before the plugin", everything, "from_plugin");
  load("libplug.so", RTLD_NOW | RTLD_GLOBAL);
  call("after the plugin", everything, "from_plugin");
  call("by default", RTLD_DEFAULT, "from_plugin");
  look_from_1();
  look_from_2();
  look_from_3();
  return 0;
}
C
caller
both_ways --add-plugin libplug.so
both_ways --add-plugin libplug.so --export=root
printed 'after the plugin: 7' 'next shared after 2: 3' 'next only_in_1 after 2: absent'
