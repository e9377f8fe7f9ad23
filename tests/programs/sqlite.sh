job() { "${X[@]}" :memory: 'select hex(zeroblob(2)), 6 * 7'; }
installed sqlite3 --export=root
