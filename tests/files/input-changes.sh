# An input that changes during a merge is named as the cause. The export list is a pipe, and so
# holds the merge still once the libraries have been read.
mkfifo list
for change in 'truncate -s 0' 'truncate -s +1' 'shred -n 1' rm; do
  simple_closure
  {
    exec 3>list
    $change in/libbase.so
    echo top >&3
  } &
  refuses 'in/libbase.so: changed while sold was reading it' in/main --export-list list --check-output
  wait $!
done
