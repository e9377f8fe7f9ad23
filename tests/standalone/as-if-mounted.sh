# Carried files answer random calls as a read-only mount of them does, and the host's own at those
# paths are never touched. SEED chooses the calls.
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
# It is deep enough that no made-up path leaves /mnt.
root=/mnt/1/2/3/4/5
mkdir -p data/app/{sub/sub,empty}
printf 'carried a' >data/app/a
printf 'carried b' >data/app/sub/b
printf 'carried alone' >data/single
: >data/app/sub/a
ln -s sub/b data/app/link
ln -s $root/app/sub data/app/whole
ln -s ../../other data/app/sub/out
ln -s absent data/app/open
find data -exec touch -h -d @1234567890.5 {} +

# in_namespace SCRIPT COMMAND...: with a fresh host/ as /mnt, after SCRIPT.
in_namespace() {
  rm -rf host
  mkdir -p "host/${root#/mnt/}"/{app/sub,other/sub,aside}
  for file in app/a app/b app/sub/new single other/a; do printf "the host's" >"host/${root#/mnt/}/$file"; done
  "${UNSHARE[@]}" sh -ec "mount --bind host /mnt; $1"'; exec "$@"' - "${RUN[@]}" "${@:2}" $root "${SEED:-1}"
  (cd host; find . -printf '%p %y %m\n' -type f -printf '%s\n' | sort)
}
program <"$TESTS/standalone/file_calls.c"
standalone --add-file $root/app=data/app --add-file $root/single=data/single
in_namespace "for name in app single; do mount -o bind,ro data/\$name $root/\$name; done" in/main >want
rm -r data
in_namespace true out/main >got
diff want got >differences || { head -20 differences; fail "it differs from a mount"; }
for seen in "'carried b'" "'the host's'" ': done' ': refused' 'error 20' ' whole:10'; do grep -q -- "$seen" got; done
