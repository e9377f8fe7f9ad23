# Lines and inlined calls are as they were, for each form of DWARF that compilers write.
need llvm-addr2line llvm-dwarfdump clang
# shellcheck source=tests/debug/common.bash
. "$TESTS/debug/common.bash"
try() {
  echo "${CC[0]} $*"
  debug_closure "$@"
  merge in/main -o out/main --fatal-warnings
  same_lines out/main 400 in/{main,libtop.so,libbase.so}
  before=$(dwarf_faults in/*)
  after=$(dwarf_faults out/main)
  ((after <= before)) || fail "llvm-dwarfdump finds new faults"
}
for version in 2 3 4 5; do try -gdwarf-$version -O2; done
try -g -O0
try -g3 -O2 -gz
try -g3 -gdwarf-4 -O2 -gz=zlib-gnu -ffunction-sections -fdebug-types-section
try -g -O2 -gdwarf64
try -g -O2 -flto

CC=(clang "--target=$TARGET-linux-gnu")
for version in 2 4 5; do try -gdwarf-$version -O2 -ffunction-sections; done
try -gdwarf-5 -O2 -fdebug-macro -gpubnames -gdwarf-aranges -fuse-ld=lld
never_says 'debug_(names|pub)' readelf -SW out/main
