job() { seq 50000 | "${X[@]}" -T2 --block-size=64KiB | "${X[@]}" -d | cksum; }
installed xz
