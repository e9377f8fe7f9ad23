# Each check catches a linker that is wrong in its way. wrong_linker.cc has the faults.
WRONG=$(dirname "$SOLD")/sold_wrong_linker

# catches MESSAGE FAULT FLAG... [--and FLAG...]: with all the flags and no fault, the file verifies.
catches() {
  local message=$1 fault=$2 flag control=()
  shift 2
  for flag; do [[ $flag == --and ]] || control+=("$flag"); done
  "$WRONG" none "${SEARCH[@]}" -o out/merged "${control[@]}" || fail "the control for $fault fails"
  not "$WRONG" "$fault" "${SEARCH[@]}" -o out/merged "$@" 2>said
  grep -qE -- "$message" said || { cat said; fail "$fault was not caught as /$message/"; }
}

library first <<'C'
#include <stdio.h>
__thread const char* first_word = "first";
int of_first;
int contested(void) { return puts(first_word); }
static void* choose(void) { return contested; }
int first_choice(void) __attribute__((ifunc("choose")));
C
library second -lfirst <<'C'
#include <link.h>
int first_choice(void);
__thread int (*second_pointer)(void) = first_choice;
int contested(void) { return dl_iterate_phdr(0, 0); }
static void* choose(void) { return contested; }
int second_choice(void) __attribute__((ifunc("choose")));
C
libraryxx unique -std=c++17 <<'C++'
inline int counter;
extern "C" int count() { return ++counter; }
C++
library calls <<'C'
#include <unistd.h>
int two_lazy_calls(void) { return getpid() + getuid(); }
C
library top -lfirst -lsecond -lunique -ldl <<'C'
#include <dlfcn.h>
int contested(void), second_choice(void), of_plugin(void);
int (*top_pointer)(void) = second_choice;
int top(void) { return contested() + !dlopen(0, RTLD_NOW) + of_plugin(); }
C
caller -Wl,--allow-shlib-undefined
libraryxx plug -std=c++17 <<'C++'
#include <stdio.h>
inline int calls;
extern "C" int of_plugin() { return printf("call %d", ++calls); }
C++

catches "the runtime's code is damaged" other-runtime in/main                       # subject.cc
catches 'older ldconfig would not find its soname' strings-in-tail in/libtop.so     # structure.cc
catches "TLS blocks overlap" overlapping-tls in/libtop.so                           # tls.cc
catches 'the byte at .*libtop.so.* is wrong' patched-code in/libtop.so              # bytes.cc
catches 'unwind entry of the function at .*libfirst' swapped-unwind-records in/main # frames.cc
catches 'the section .eh_frame is not where' misplaced-frames in/main
catches 'the runtime lacks the wrappers' small-runtime in/libtop.so
catches 'needs libfirst.so, which is not a kept library' needs-a-member in/main     # process.cc
catches 'DT_FLAGS_1 is wrong' spread-nodeflib in/libtop.so                          # dynamic.cc
catches 'DT_FLAGS_1 is wrong' unloadable in/libtop.so --export=root
library alone -Wl,-Bsymbolic <<<'int alone;'
catches 'DT_FLAGS is wrong' not-symbolic in/libalone.so
catches 'the export of contested is wrong' another-export in/libtop.so              # symbols.cc
catches 'relocated word at .*libtop.so.* is wrong' another-winner in/main           # data.cc, region.cc
catches 'could be overridden by a host' binding-only-claimed in/libtop.so --and --bind-functions
catches 'is relocated out of order' reversed-resolvers in/main                      # writes.cc
catches 'lazy call at .* would not reach the loader' swapped-lazy-calls in/libcalls.so
catches "import of dl_iterate_phdr is missing" dropped-import in/main               # own_words.cc
catches 'only after the first thread has its copy' tls-left-to-runtime in/main      # thread_words.cc
catches 'only after the first thread has its copy' stale-thread-word in/libtop.so
catches 'the members start in the wrong order' swapped-order in/main                # runtime_tables.cc
catches 'libunique.so is missing' dropped-stand-in in/main --stub-dir out/stubs     # stand_ins.cc
catches 'its soname is wrong' swapped-stand-ins in/main --stub-dir out/stubs
catches 'does not lead to the merged file' misled-stand-in in/libtop.so --stub-dir out/stubs

# libc comes first, but at V, it is libplain that answers.
library plain -fno-builtin <<<'int getpagesize(void) { return 1; }'
echo 'V { global: getpagesize; }; W {};' >v.map
library versioned -fno-builtin -Wl,--version-script=v.map <<<'int getpagesize(void) { return 2; }'
library both -lc -lplain -lversioned <<<'int both;'
catches "an outside file's lookup of getpagesize@V is wrong" next-version in/libboth.so --no-member-names

# public_members.cc and identities.cc
catches 'would know libfirst.so by the wrong names' unnamed-member in/main
catches 'would tell the loader the wrong names' misspelt-name in/main
catches 'would start again in a host' dropped-witness in/libtop.so
catches 'witness' swapped-witnesses in/libtop.so
catches 'the home of libtop.so is wrong' other-home in/main
catches 'wrong run path for libtop.so' lost-run-path in/main
catches 'would not recognise the file of libtop.so' other-file in/libtop.so
catches 'would show a wrong segment' other-header in/libtop.so
catches 'dladdr would not know .* in libtop.so' other-label in/libtop.so            # labels.cc
catches 'dladdr would not know contested in libsecond.so' other-unexported in/libtop.so
catches "dlsym's filters disagree" other-filter in/libtop.so                        # runtime_tables.cc
catches "the root's DT_DEBUG is wrong" other-debug-entry in/main

# plugins.cc, and the checks above on what is done when a plugin is opened
plugged=(in/main --add-plugin libplug.so)
catches 'marks of the plugin libplug.so' other-mark "${plugged[@]}"
catches 'permissions' other-protection "${plugged[@]}"
catches 'lazy call to of_plugin would not find' other-waiting-call "${plugged[@]}"
catches 'relocated word at .*libplug.so.* is wrong' swapped-late-imports "${plugged[@]}"
catches 'libplug.so' dropped-late-write "${plugged[@]}"
catches "plugins' unique symbols is wrong" settled-unique-symbols "${plugged[@]}"
catches 'libplug.so is missing' dropped-stand-in "${plugged[@]}" --stub-dir out/stubs

# gpu_code.cc and gpu_rules.cc
gpu_library kernels fatbin=sm_80,sm_86,sm_90 fatbin=sm_80,sm_90 unwrapped-fatbin=sm_80
pruned=(in/libkernels.so --gpu-arch sm_80)
catches 'it has the wrong objects' pruned-for-another in/libkernels.so  --gpu-arch sm_80
catches 'GPU code at .*libkernels.so.*bytes' patched-gpu-code "${pruned[@]}"
catches 'relocated word at .*libkernels.so.* is wrong' stale-wrapper "${pruned[@]}"
catches 'relocated word at .*libkernels.so.* is wrong' swapped-wrappers "${pruned[@]}"
catches 'not all in one .nv_fatbin section' hidden-gpu-code "${pruned[@]}"

library packaged -Xlinker '--package-metadata={"name":"packaged","version":"1.0"}' </dev/null
catches "its members' .note.package" other-package-note in/libpackaged.so

# notes.cc and unloaded.cc
library noted -include "$TESTS/probe.h" <<'C'
__asm__(".section .note.wide,\"a\",%note\n.balign 8\n.long 4, 0, 1\n.asciz \"one\"\n"
        ".section .note.narrow,\"a\",%note\n.balign 4\n.long 4, 0, 1\n.asciz \"two\"\n.text");
void noted(void) { PROBE(noted); }
C
catches "the root's note at .* is missing" dropped-root-note in/libnoted.so
catches "the root's note at .* out of order" swapped-root-notes in/libnoted.so
catches "section .comment is missing or changed" changed-comment in/libnoted.so
catches "SystemTap probes are not the members'" moved-probe in/libnoted.so

# dwarf.cc and dwarf_variables.cc
library counter -g <<<'int counter = 1;'
compile c in/counting -lcounter -fno-pie -no-pie <<<'extern int counter; int main(void) { return counter; }'
catches 'the address of the variable counter is wrong' stale-variable in/counting
library lines -g <<<'int lines(void) { return 1; }'
catches 'the line of the code at .*liblines.so.* is wrong' unmoved-lines in/liblines.so
catches 'an address range is wrong' unmoved-entries in/liblines.so
catches 'an address range is wrong' unmoved-index in/liblines.so
catches 'number of DWARF units of liblines.so' dropped-dwarf in/liblines.so
catches 'lacks the DWARF of liblines.so' forgotten-dwarf in/liblines.so
catches 'debug link does not lead to' changed-debug-file in/liblines.so --debug-file out/debug
catches 'what --compress-debug-sections asks' none in/liblines.so --and --compress-debug-sections=zlib

# options.cc: the linker ignores a flag, and writes a manifest to match.
ignored() { catches "$1" none in/main --and "${@:2}"; }
echo top >list
echo 'top peak' >renames
library extra <<<'int extra;'
for flag in --export=root --export-list=list --rename-mapping-file=renames --bind-functions \
  --fixed-address --strip --exclude-from-init=libtop --exclude-from-fini=libtop --runpath=/opt \
  --exclude-runpath-contains=ORIGIN --no-member-names --no-execstack --gpu-arch=all --debug-file=out/debug; do
  ignored "does not do what ${flag%=*} asks" "$flag"
done
ignored 'the soname is wrong' --soname other
ignored 'libfirst.so is merged, and should be kept' -e libfirst
ignored 'is merged, and should be kept' --only-so libtop
ignored 'libstdc\+\+.* is kept, and should be merged' --include-so libstdc++
ignored 'libextra.so is kept, and should be merged' --add-so libextra.so
ignored 'libextra.so is kept, and should be merged' --add-plugin libextra.so
ignored 'is kept, and should be merged' --add-plugin-dir in
catches 'does not lead to the stand-ins' none in/libtop.so --and --stub-dir out/stubs

if [[ $TARGET == x86_64 ]]; then
  catches 'GNU property .* is wrong' other-property in/main
  under musl
  simple_closure
  catches 'musl gives malloc the bytes at' slack-in-writable-pages in/main          # pages.cc
fi
