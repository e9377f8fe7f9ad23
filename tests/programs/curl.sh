job() { seq 500 >page; "${X[@]}" --version | tail -n 2; "${X[@]}" -sS -r 20-60 "file://$PWD/page"; }
installed curl
