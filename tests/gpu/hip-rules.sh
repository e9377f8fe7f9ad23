# AMD's devices keep their own code and their family's, in plain and in compressed bundles.
need zstd
targets=gfx906,gfx90a:xnack+,gfx90a:xnack-,gfx1030,gfx9-generic,gfx10-3-generic,amdgcnspirv
gpu_library top bundle=$targets zstd3=$targets zlib2=$targets zstd1=$targets zlib1=$targets \
  bundle=gfx1100,gfx1101 fatbin=sm_80,sm_90
program -ltop <<<'int main(void) {}'
keeps() {
  merge in/main -o out/main --gpu-arch "$1" --fatal-warnings --report report.csv
  wrappers_lead_to "top: $2" "top: $2" "top: $2" 'top: gfx1100' 'top: sm_80 sm_90'
}
keeps gfx90a 'gfx90a:xnack+ gfx90a:xnack- amdgcnspirv'
keeps gfx90a:sramecc+:xnack- 'gfx90a:xnack- amdgcnspirv'
keeps gfx1031 'gfx10-3-generic amdgcnspirv'
keeps gfx906 'gfx906 gfx9-generic amdgcnspirv'
grep -q 'amdgcnspirv:5 gfx1100:1 gfx9-generic:5 gfx906:5 sm_80:1 sm_90:1$' report.csv
