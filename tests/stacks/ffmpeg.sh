job() {
  "${X[@]}" -v error -f lavfi -i testsrc2=d=0.5:s=96x64 -c:v libx264 clip.mkv
  "${X[@]}" -v error -i clip.mkv -f framecrc -
}
installed ffmpeg
