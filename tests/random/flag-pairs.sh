# Every pair of the flags that shape an output, on a program, a library, a folder and a wheel. Each
# pair verifies and runs, or is refused with its cause. A dry run says the same, and no hint names a
# flag that would be refused. SEED chooses how the inputs are built, and each pair's order.
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
RANDOM=${SEED:-1}
styles=(-O1 -fno-plt '-Wl,-z,now' '-Wl,--disable-new-dtags' '-Wl,--build-id=none')
style() { EXTRA=(-g "${styles[RANDOM % ${#styles[@]}]}" "-Wl,-rpath,$PWD/ext" -Lext); }

# libextra may be kept, and so lies where it stays. It shares a name with libbase, which gives warnings.
style; outside extra <<<'int extra(void) { return 2; } int shared_name;'
style; { gpu_source base fatbin=sm_80,sm_90; echo 'int base(void) { return 40; } int shared_name;'; } | library base
style; library top -lbase -lextra -lgcc_s <<<'int base(void), extra(void); int top(void) { return base() + extra(); }'
style; caller
style; outside added <<<'int added;'
style; library plug -lbase <<<'int plug;'
mkdir in/plugins
cp ext/libadded.so in/plugins/other.so
style; root mods/a.so -ltop <<<'int top(void); int run(void) { return top(); }'
style; runner
pack
echo top >list
echo 'base renamed' >renames

flags=('--exclude-so libextra' "--exclude-dir $PWD/ext" '--include-so libgcc_s' '--only-so libtop --only-so libbase'
  '--add-so ext/libadded.so' '--add-so-if-exists ext/libadded.so' '--add-plugin in/libplug.so' '--add-plugin-dir in/plugins'
  '--export root' '--export-list list' '--rename-mapping-file renames' --bind-functions '--soname libtop.so'
  "--runpath $PWD/ext" '--exclude-runpath-contains ext' '--exclude-from-init libbase' '--exclude-from-fini libbase'
  --fixed-address '--standalone --gconv none'
  '--standalone --gconv none --add-file /opt/plugins=in/plugins --add-fallback /etc/list=list'
  '--gpu-arch sm_90' --no-execstack --no-member-names '--stub-dir out/stubs'
  --strip '--debug-file out/symbols' '--debug-dir ext' '--compress-debug-sections zlib' --copy-links)
others='--(no-undefined|allow-undefined|report|sbom|licenses|depfile)'
"$SOLD" --help | sed -n '/^Choosing/,/^Gates/p' | grep -oE '^  (-., )?--[a-z-]+' | grep -oE -- '--.*' | grep -vxE -- "$others" >shaping
while read -r flag; do [[ " ${flags[*]} " == *" $flag "* ]] || fail "$flag is not tried"; done <shaping

# cause KIND FLAGS: the message with which these are to be refused, if they are.
cause() {
  local one_file='--(export|export-list|rename-mapping-file|bind-functions|soname|standalone|stub-dir)( |$)'
  if [[ $1 == folder || $1 == wheel ]]; then
    [[ $2 =~ $one_file ]] && echo 'cannot be used with --bundle'
  elif [[ $2 == *--copy-links* ]]; then
    echo 'is for --bundle'
  elif [[ $2 == *'--add-plugin '* && $2 == *--only-so* ]]; then
    echo 'cannot be merged: it is not named by --only-so'
  elif [[ $1 == library && $2 =~ --(standalone|fixed-address) ]]; then
    echo 'is for programs'
  fi || true
}

# runs KIND: with the originals out of reach.
runs() {
  local command=(out/new)
  case $1 in
    library) cp in/main out/; mv out/new out/libtop.so; command=(out/main) ;;
    folder) command=(out/new/bin/main out/new/mods/a.so) ;;
    wheel) unzip -q out/new/*.whl -d out; chmod +x out/bin/main; command=(out/bin/main out/mods/a.so) ;;
  esac
  mv in away
  LD_LIBRARY_PATH=ext run "${command[@]}" >got
  mv away in
  [[ $(<got) == *': 42' ]]
}

# try KIND FLAGS INPUT...
try() {
  local words refusal status=0 dry_status=0 flag
  read -ra words <<<"$2"
  rm -rf out; mkdir out
  sold "${@:3}" "${words[@]}" -o out/new --dry-run >/dev/null 2>dry || dry_status=$?
  [[ -z $(ls -A out) ]] || fail "the dry run has left a file"
  merge "${@:3}" "${words[@]}" -o out/new 2>said || status=$?
  [[ $status == "$dry_status" && $(<said) == "$(<dry)" ]] || { cat said dry; fail "the dry run disagrees"; }
  refusal=$(cause "$1" "$2")
  if [[ $refusal ]]; then
    [[ $status == 1 && $(<said) == *"$refusal"* ]] || { cat said; fail "it is not refused as '$refusal'"; }
    return
  fi
  ((status == 0)) || { cat said; fail "it is refused"; }
  runs "$1"
  while read -r flag; do
    [[ -z $(cause "$1" "$flag") ]] || { cat said; fail "a hint names $flag"; }
  done < <(grep '^  hint:' said | grep -oE -- '--[a-z-]+' || true)
}

need unzip
trap 'echo "with ${pair:-no flags} on the ${tried:-inputs}" >&2' ERR
for ((i = 0; i < ${#flags[@]}; ++i)); do
  for ((j = i + 1; j < ${#flags[@]}; ++j)); do
    pair="${flags[i]} ${flags[j]}"
    ((RANDOM % 2)) || pair="${flags[j]} ${flags[i]}"
    tried=program; (try $tried "$pair" in/main)
    tried=library; (try $tried "$pair" in/libtop.so)
    tried=folder; (try $tried "$pair" --bundle tree)
    tried=wheel; (try $tried "$pair" --bundle "$WHEEL")
  done
done
