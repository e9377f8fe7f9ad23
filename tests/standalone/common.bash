# What the tests of --standalone share. out/ serves as the root folder.

standalone() { merge in/main -o out/main --standalone "$@"; }

# jailed COMMAND...: runs in out/, as a read-only root with no /proc, /dev or network. qemu could not
# start there, so it only gets no system of the target's.
jailed() {
  if [[ $TARGET != "$HOST" ]]; then (cd out; "qemu-$TARGET" -L "$PWD" ".$1" "${@:2}"); return; fi
  "${UNSHARE[@]}" sh -c 'mount --bind out out && mount -o remount,bind,ro out && exec chroot out "$@"' - "$@"
}
UNSHARE=(unshare --mount --net)
((EUID == 0)) || UNSHARE+=(--map-root-user)
PATH=$PATH:/usr/sbin
"${UNSHARE[@]}" true 2>/dev/null || skip "namespaces are not allowed here"

# same_jailed ARGUMENT...: out/main prints there what in/main prints here.
same_jailed() {
  run in/main "$@" >want || fail "the unmerged program exits with $?"
  jailed /main "$@" >got || fail "the standalone program exits with $?"
  diff want got || fail "the standalone program prints something else"
}
