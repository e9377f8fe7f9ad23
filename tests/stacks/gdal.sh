job() {
  printf 'ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n4 8\n' >grid.asc
  "${X[@]}" -stats -checksum grid.asc
}
installed gdalinfo
