# Random closures, built and run as the harness's settings say. By hand, FIRST and COUNT choose the
# seeds, JOBS how many run at once, and FAILURES a folder in which to keep those that fail.
words() { printf '%q ' "$@"; }
if [[ -n ${LOADER:-} || $TARGET != "$HOST" ]]; then quick=12; else quick=25; fi
python3 -B "$TESTS/random/run.py" "$SOLD" --target "$TARGET" --loader "${LOADER:-host}" \
  --cc "$(words "${CC[@]}")" --run "$(words env "${RUN[@]}")" --search="$(words --threads 1 "${SEARCH[@]}")" \
  --first "${FIRST:-1}" --count "${COUNT:-$quick}" --jobs "${JOBS:-1}" ${FAILURES:+--keep "$FAILURES"}
