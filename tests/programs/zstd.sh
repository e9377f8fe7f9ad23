job() { seq 50000 | "${X[@]}" -T2 -9 | "${X[@]}" -d | cksum; }
installed zstd
