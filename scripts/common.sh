# shellcheck shell=bash
# What the scripts share: the packages that each step needs, installing them, and building.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # the scripts use these
build_packages=(g++ make cmake clang lld llvm-dev libgoogle-glog-dev libgflags-dev zlib1g-dev libzstd-dev
  libdeflate-dev libzip-dev)
# A test whose tool is absent reports itself as skipped.
test_packages=(libgtest-dev libclang-rt-dev python3 binutils llvm mold patchelf elfutils ninja-build
  gdb valgrind linux-perf dwz git file dpkg-dev musl-tools gfortran libgc-dev libltdl-dev
  attr unzip curl openssl sqlite3 xz-utils zstd poppler-utils duktape-dev python3-pip rpm
  gettext locales)
if [[ $(uname -m) == x86_64 ]]; then test_packages+=(g++-aarch64-linux-gnu qemu-user); fi

# install_packages NAME...: installs those that are missing, as root or through sudo.
install_packages() {
  local name missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here. Make sure that you have your system's equivalents of: $*" >&2
    return
  fi
  for name; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$name")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "That takes root or sudo." >&2; return 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# build FOLDER TARGET [CMAKE_FLAG...]
build() {
  cmake -S "$project" -B "$1" "${@:3}"
  cmake --build "$1" --target "$2" --parallel "$(nproc)"
}
