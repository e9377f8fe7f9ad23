# FetchContent builds all of sold again, which takes minutes.
[[ -n ${SOLD_SLOW_TESTS:-} ]] || skip "SOLD_SLOW_TESTS is not set"
simple_closure
cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.20)
project(user C)
include(FetchContent)
FetchContent_Declare(sold GIT_REPOSITORY "file://$TESTS/.." GIT_TAG $(git -C "$TESTS" rev-parse HEAD))
FetchContent_MakeAvailable(sold)
sold_merge(whole INPUT in/main OUTPUT \${CMAKE_SOURCE_DIR}/out/main CHECK)
CMAKE
cmake -S . -B build >/dev/null
cmake --build build --target whole --parallel "$(nproc)" >/dev/null
same
