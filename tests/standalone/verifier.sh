# The verifier notices damage to each part that makes a program standalone.
need python3
simple_closure
merge in/main -o out/main --standalone --gconv "$([[ $TARGET == "$HOST" ]] && echo latin1 || echo none)"
python3 -B "$TESTS/standalone/damage.py" out/main "$SOLD" "${SEARCH[@]}" --check-only in/main -o

mkdir data
echo 'carried words' >data/text
ln -s text data/link
library plug <<<'int plug;'
mv in/libplug.so data/
compile c in/libva.so.2 -shared -fPIC -Wl,-soname,libva.so.2 <<<'int va;'
caller -l:libva.so.2
merge in/main -o out/main --standalone --gconv none --add-file /opt/app=data
python3 -B "$TESTS/standalone/damage_data.py" out/main "$SOLD" "${SEARCH[@]}" --check-only in/main --add-file /opt/app=data -o
