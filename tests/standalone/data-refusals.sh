# What cannot be carried is refused, with its path and the cause. What can but will not work is named.
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
simple_closure
app=(in/main --standalone --gconv none --add-file /opt/app=data)
fresh() { rm -rf data; mkdir data; echo text >data/text; }
fresh
refuses '--add-file /opt/app: is for --standalone' in/main --add-file /opt/app=data
refuses 'opt/app.*absolute' in/main --standalone --add-file opt/app=data
refuses 'whole system' in/main --standalone --add-file /
for path in /proc/x /sys/x /dev/x /run/x /tmp/x /opt/../tmp/x; do
  refuses 'nothing can be carried in' in/main --standalone --add-fallback $path=data
done
refuses '--add-file /opt/app: .*absent: cannot open' in/main --standalone --add-file /opt/app=absent
refuses '/opt/app.*twice' "${app[@]}" --add-fallback /opt/app=data
refuses '/opt/app is carried with --add-file too' "${app[@]}" --add-fallback /opt/app/more=data/text
refuses '/opt/app/text is not a folder' "${app[@]}" --add-file /opt/app/text/more=data/text
mkfifo data/pipe
refuses 'data/pipe is a device, a socket or a pipe' "${app[@]}"
fresh; ln -s b data/a; ln -s a data/b
refuses 'data/[ab] is part of a loop' "${app[@]}"
fresh; cp "$("${CC[@]}" -print-file-name=libc.so.6)" data/
refuses 'data/libc.so.6 is the C library' "${app[@]}"
fresh; truncate -s 3G data/huge
refuses 'data/huge there is over 2.*limit' "${app[@]}"

# Secrets have to be named, however they are reached.
fresh; (umask 077; echo secret >data/key)
refuses 'data/key is private' "${app[@]}"
merge "${app[@]}" --add-file /opt/app/key=data/key -o out/main
fresh; mkdir -m 700 keys; echo secret >keys/key; ln -s ../keys/key data/key
refuses 'through the link .*data/key: .*keys is private' "${app[@]}"

fresh; cp in/main data/tool
warns 'can be read but not run' "${app[@]}" -o out/main
grep -q 'files: */opt/app/tool$' said
fresh; echo beside >beside; ln -s ../beside data/near; ln -s absent data/open
says 'paths: */opt/beside$' merge "${app[@]}" -o out/main --fatal-warnings
grep -q 'links: */opt/app/open -> absent' said
