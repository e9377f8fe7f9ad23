job() { "${X[@]}" init -q -b main .; seq 300 >numbers; "${X[@]}" add numbers; "${X[@]}" write-tree; "${X[@]}" grep -P '^2\d7$'; }
installed git --fixed-address
