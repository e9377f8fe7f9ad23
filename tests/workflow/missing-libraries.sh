# All missing libraries are listed at once, with who needs them and where sold looked.
library one <<<'int one;'; library two <<<'int two;'
library middle -ltwo <<<'int middle;'
library top -lone -lmiddle <<<'int top;'
rm in/libone.so
printf '\363' | dd of=in/libtwo.so bs=1 seek=18 conv=notrunc status=none
refuses 'cannot find libone.so' in/libtop.so
grep -q 'needed by: libmiddle.so <- libtop.so' said
grep -q 'searched: .*in (DT_RUNPATH of libmiddle.so), ld.so.cache' said
grep -q 'skipped: .*in/libtwo.so (wrong architecture: riscv)' said
merge in/libtop.so -o out/libtop.so -e libone -e libtwo --fatal-warnings

echo 'NEW { global: one; };' >new.map; echo 'OLD { global: one; };' >old.map
library one -Wl,--version-script=new.map <<<'int one;'
library top -lone <<'C'
extern int one;
int* top = &one;
C
library one -Wl,--version-script=old.map <<<'int one;'
refuses 'version NEW not found' in/libtop.so
