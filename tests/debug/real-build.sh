# A real build: C++ with templates and type units, and Rust.
need llvm-addr2line
# shellcheck source=tests/debug/common.bash
. "$TESTS/debug/common.bash"
libraryxx base -g -O2 -fdebug-types-section <<'C++'
#include <map>
#include <regex>
extern "C" int base(void) {
  std::map<std::string, int> counts;
  for (const char* word : {"a1", "b", "a2"}) counts[std::regex_replace(word, std::regex("[0-9]"), "")]++;
  return counts["a"];
}
C++
top_calls_base -g
originals=(in/libtop.so in/libbase.so)
if command -v rustc >/dev/null; then
  echo '#[no_mangle] pub extern "C" fn sum(n: u32) -> usize { (0..n).map(|i| i.to_string().len()).sum() }' >sum.rs
  rustc -g -O --crate-type cdylib sum.rs -o in/libsum.so
  top_calls_base -g -lsum
  originals+=(in/libsum.so)
fi
merge in/libtop.so -o out/libtop.so --fatal-warnings
same_lines out/libtop.so 1000 "${originals[@]}"
merge in/libtop.so -o out/libtop.so --debug-file out/libtop.debug --compress-debug-sections=zlib --threads 1
same_lines out/libtop.so 1000 "${originals[@]}"
