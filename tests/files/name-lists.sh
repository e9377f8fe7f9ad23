# Punctuation that came along with a pasted name is an error, not a name that matches nothing.
simple_closure
for line in 'base, renamed' 'base renamed;' '"base" "renamed"' 'base= renamed' 'base() renamed' $'\xe2\x80\x9cbase renamed'; do
  printf '\n%s\n' "$line" >renames
  refuses "renames:2: .* is not a symbol's name" in/libtop.so --rename-mapping-file renames
done
echo 'top;' >list
refuses "list:1: 'top;' is not a symbol's name" in/libtop.so --export-list list

# A file with no name in it is probably not the one that was meant.
echo '# nothing yet' >empty
warns 'empty lists no symbol' in/libtop.so -o out/libtop.so --export-list empty
warns 'empty lists no symbol' in/libtop.so -o out/libtop.so --rename-mapping-file empty
