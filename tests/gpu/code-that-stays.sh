# What might be found in another way than through a wrapper stays where it is, and whole.
both=sm_80,sm_90
program_for() { program "$@" <<<'int main(void) {}'; }
merged=(in/main -o out/main --gpu-arch sm_90)

gpu_library top fatbin=$both unwrapped-fatbin=$both fatbin=$both
program_for -ltop
merge "${merged[@]}" --fatal-warnings --report report.csv
wrappers_lead_to 'top: sm_90' 'top: sm_80 sm_90' 'top: sm_90'
grep -q ',sm_90:3$' report.csv

gpu_library top fatbin=$both damaged-fatbin=$both fatbin=$both damaged-zlib2=gfx906,gfx90a bundle=gfx906,gfx90a
warns 'of the GPU code of libtop.so stay whole' "${merged[@]}" --gpu-arch gfx90a --report report.csv
grep -q ',gfx90a:1 sm_90:2$' report.csv
gpu_library top fatbin=$both damaged-fatbin=$both fatbin=$both
merge "${merged[@]}"
wrappers_lead_to 'top: sm_90' 'top: sm_80 sm_90' 'top: sm_90'

gpu_library base fatbin=$both
stays() {
  { gpu_source top fatbin=$both; echo "$1"; } | library top -lbase
  warns 'the .nv_fatbin of libtop.so .* stays whole' "${merged[@]}"
  says "$2" merge "${merged[@]}" --report report.csv
  wrappers_lead_to 'base: sm_90' 'top: sm_80 sm_90'
  grep -q '^libtop.so,.*,sm_80:1 sm_90:1$' report.csv
}
stays 'const void* inside = code0 + 16;' 'is no wrapper'
stays '__asm__(".globl exported\n.set exported, code0");' 'the symbol exported points into it'

# A merged program's own runtime relocates its wrappers.
program_for -lbase
sold in/main -o in/main
warns 'the .nv_fatbin of main .* stays whole' "${merged[@]}"
merge "${merged[@]}"
wrappers_lead_to 'base: sm_80 sm_90'
