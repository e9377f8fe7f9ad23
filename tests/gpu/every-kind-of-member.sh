# Code is gathered from programs, libraries and plugins, and the pages that it leaves are not stored.
both=sm_80,sm_90
gpu_library base fatbin=$both relfatbin=$both relfatbin=$both fatbin=sm_75,sm_80,sm_86,sm_89,sm_90,sm_100,sm_120
gpu_library plug fatbin=$both
{ gpu_source top fatbin=$both; echo 'void top(void) { dlopen("libplug.so", RTLD_NOW); }'; } | opener top -lbase
main() { { gpu_source main fatbin=$both; echo 'void top(void); int main(void) { top(); }'; } | program -ltop "$@"; }
pruned() {
  merge in/main -o out/main --add-plugin libplug.so --gpu-arch sm_90 --fatal-warnings "$@"
  wrappers_lead_to base:\ sm_90{,,,} 'top: sm_90' 'main: sm_90' 'plug: sm_90'
  expect '.nv_fatbin __nv_relfatbin' "$(readelf -SW out/main | grep -oE '\S*_(rel)?fatbin' | xargs)"
}
main
pruned
pruned --fixed-address
many_libraries
main "${PADDING[@]}"
pruned
main -fno-PIE -no-pie
pruned

objects() { python3 "$TESTS/gpu/containers.py" list <"$1"; }
NORMALIZE=objects as_library top --add-plugin libplug.so --gpu-arch all --fatal-warnings
says 'note: cuobjdump .* will miss the GPU code of libbase.so' merge in/libtop.so -o out/whole.so --fatal-warnings

# A merged library can be pruned later, and again.
sold in/libtop.so -o out/whole.so --add-so libplug.so
merge out/whole.so -o out/two.so --gpu-arch sm_80,sm_90 --fatal-warnings
merge out/two.so -o out/libtop.so --gpu-arch sm_90 --fatal-warnings
wrappers_lead_to plug:\ sm_90 base:\ sm_90{,,,} 'top: sm_90' 'main: sm_80 sm_90'
sold --check-only -i out/two.so -o out/libtop.so

gpu_library large fatbin=sm_75,sm_80,sm_86,sm_89,sm_90,sm_100,sm_120{,,,,,}
sold in/liblarge.so -o out/whole.so
merge in/liblarge.so -o out/pruned.so --gpu-arch sm_90
(($(stat -c %s out/pruned.so) < $(stat -c %s out/whole.so) - 500000)) || fail "it is not much smaller"
