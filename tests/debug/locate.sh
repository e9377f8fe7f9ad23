# --locate takes many addresses, as words or on standard input.
simple_closure
merge in/main -o out/main
at() { nm out/main | awk -v name="$1" '$3 == name {print $1; exit}'; }
names() { awk '{print $1, $3}' | xargs; }
want='libbase.so base+0x0 ?? ?? libtop.so top+0x0'
addresses=("$(at base)" 0x10 "0x$(at top)")
expect "$want" "$(sold --locate "${addresses[@]}" out/main | names)"
expect "$want" "$(sold -i out/main --locate "${addresses[@]}" | names)"
expect "$want" "$(printf '%s\r\n' "${addresses[@]}" | sold --locate out/main | names)"
expect "$want" "$(echo "${addresses[@]}" | sold --locate - out/main | names)"
not sold --locate 0x10 out/main
not sold --locate "$(at base)" nonsense out/main
