# Every flag in the help is in the reference and the man page, and completes.
"$SOLD" --help >help
(($(wc -l <help) <= 80))
grep -q libgcc_s help
grep -oE -- '--[A-Za-z_-]+' help | sort -u | while read -r flag; do
  grep -q -- "$flag" "$TESTS/../docs/flags.md" || fail "$flag is not in docs/flags.md"
  sed 's/\\-/-/g' "$TESTS/../docs/sold.1" | grep -c -- "$flag" >/dev/null || fail "$flag is not in the man page"
done
# shellcheck source=scripts/completion.bash
. "$TESTS/../scripts/completion.bash"
COMP_WORDS=(sold --check-o) COMP_CWORD=1
_sold "$SOLD"
expect '--check-only --check-output' "${COMPREPLY[*]}"
