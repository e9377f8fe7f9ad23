# Members' .note.package and .note.dlopen stay readable, each once, with the root's first.
note() {
  cat <<C
__asm__(".pushsection .note.$1, \"a\", %note\n.balign 4\n.long 4, 2f - 1f, $2\n.asciz \"FDO\"\n"
        "1: .asciz \"{\\\\\"name\\\\\":\\\\\"$3\\\\\"}\"\n2: .balign 4\n.popsection");
C
}
package() { note package 0xcafe1a7e "$1"; }
{ package vendor; note dlopen 0x407c0c0a optional; } | library base
package vendor | library more
package own | library top -lbase -lmore
merge in/libtop.so -o out/libtop.so
expect 'own vendor' "$(readelf -p .note.package out/libtop.so | grep -oE 'own|vendor' | xargs)"
says optional readelf -p .note.dlopen out/libtop.so
strip out/libtop.so
sold --check-only in/libtop.so -o out/libtop.so
