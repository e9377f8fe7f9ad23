# find_package(sold): with Ninja and Make, spaces in paths, an imported target, and the library.
need ninja make
cmake --install "$(dirname "$SOLD")" --prefix "$PWD/the prefix" >/dev/null
[[ -s 'the prefix/share/man/man1/sold.1' && -s 'the prefix/share/bash-completion/completions/sold' ]]
mkdir 'my project'
cat >'my project/CMakeLists.txt' <<'CMAKE'
cmake_minimum_required(VERSION 3.20)
project(user C)
find_package(sold 0.1 REQUIRED)
add_library(top SHARED top.c)
set_target_properties(top PROPERTIES SOVERSION 3)
target_link_libraries(top PRIVATE "${CMAKE_SOURCE_DIR}/libs/libvendor.so")
add_library(plugin MODULE top.c)
sold_merge(whole TARGET top CHECK EXPORT root PLUGINS plugin ADD_IF_EXISTS libabsent.so REPORT whole.json OPTIONS --strip)
add_executable(main main.c)
target_link_libraries(main PRIVATE whole::merged)
add_executable(reader reader.c)
sold_merge(alone TARGET reader CHECK STANDALONE FILES /opt/text=text FALLBACKS /opt/spare=text OPTIONS --gconv none)
install(IMPORTED_RUNTIME_ARTIFACTS whole::merged DESTINATION lib)
CMAKE
cat >'my project/top.c' <<'C'
int vendor(void);
int top(void) { return vendor(); }
C
cat >'my project/main.c' <<'C'
#include <stdio.h>
int top(void);
int main(void) { printf("top: %d", top()); }
C
cat >'my project/reader.c' <<'C'
#include <stdio.h>
int main(void) { printf("%c%c", fgetc(fopen("/opt/text", "r")), fgetc(fopen("/opt/spare", "r"))); }
C
ln -s ../in 'my project/libs'
deep() { library deep <<<"int deep(void) { return $1; }"; }
try() {
  deep 1
  echo a >'my project/text'
  library vendor -ldeep <<'C'
int deep(void);
int vendor(void) { return deep(); }
C
  rm -rf 'the build'
  cmake -S 'my project' -B 'the build' "-Dsold_DIR=$PWD/the prefix/share/cmake/sold" "$@" >/dev/null
  says Merging cmake --build 'the build'
  never_says Merging cmake --build 'the build'
  sleep 1; deep 2; echo b >'my project/text'
  says Merging cmake --build 'the build'
  mv in away; expect 'top: 2' "$(run 'the build/main')"; mv away in
  expect bb "$(run 'the build/alone.merged/reader')"
}
try -GNinja
try '-GUnix Makefiles'
cmake --install 'the build' --prefix "$PWD/shipped" >/dev/null
says libdeep.so sold --list shipped/lib/libtop.so.3

simple_closure
mkdir api
cat >api/CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.20)
project(api CXX)
find_package(sold REQUIRED)
add_executable(api api.cc)
target_link_libraries(api PRIVATE sold::libsold)
CMAKE
cat >api/api.cc <<'C'
#include <sold/sold.h>
int main() {
  sold::Options options;
  options.input_file = "in/main";
  options.output_file = "out/main";
  if (sold::Check(options)) return 1;  // there is no output yet
  if (!sold::Merge(options) || !sold::Check(options)) return 2;
  return sold::Report(options).report.find("libbase.so") == std::string::npos ? 3 : 0;
}
C
cmake -S api -B api/build "-DCMAKE_PREFIX_PATH=$PWD/the prefix" >/dev/null; cmake --build api/build >/dev/null
api/build/api; same

if [[ $HOST == x86_64 ]]; then
  need aarch64-linux-gnu-gcc qemu-aarch64
  CC=(aarch64-linux-gnu-gcc) RUN=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
  try -GNinja -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
fi
