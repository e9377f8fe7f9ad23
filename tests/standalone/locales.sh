# Any UTF-8 locale starts. The host's own wins where it has one, and translations work either way.
[[ $TARGET == "$HOST" ]] || skip "it needs a root folder of its own"
need localedef msgfmt
[[ -e /usr/share/i18n/locales/de_DE ]] || skip "the locales' sources are not installed"
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
programxx <<'C'
#include <libintl.h>

#include <clocale>
#include <cstdio>
#include <cwchar>
#include <cwctype>
#include <locale>
int main() {
  std::locale::global(std::locale(""));
  bindtextdomain("app", "/opt/words");
  wchar_t letter = 0;
  mbrtowc(&letter, "\xc3\xa9", 2, nullptr);
  printf("%lc %.1f %s\n", towupper(letter), 1.5, dgettext("app", "yes"));
}
C
mkdir -p words/de/LC_MESSAGES
printf '%s\n' 'msgid ""' 'msgstr "Content-Type: text/plain; charset=UTF-8\n"' 'msgid "yes"' 'msgstr "gewiß"' |
  msgfmt -o words/de/LC_MESSAGES/app.mo -
# speaking LOCALE
speaking() { (export LC_ALL=$1; jailed /main) 2>/dev/null; }

standalone
for name in en_US.UTF-8 de_DE.utf8 sr_RS.UTF-8@latin ast_ES.UTF-8 C.UTF-8; do expect 'É 1.5 yes' "$(speaking $name)"; done
not speaking de_DE.ISO-8859-1
mkdir out/opt
cp -r words out/opt/
expect 'É 1.5 gewiß' "$(speaking de_DE.UTF-8)"
rm -r out/opt

standalone --add-file /opt/words=words
expect 'É 1.5 gewiß' "$(speaking de_DE.UTF-8)"
mkdir -p out/usr/lib/locale
localedef -i de_DE -f UTF-8 out/usr/lib/locale/de_DE.utf8
expect 'É 1,5 gewiß' "$(speaking de_DE.UTF-8)"
expect 'É 1.5 yes' "$(speaking fr_FR.UTF-8)"

# A limit on the size of files makes it do without, and does not kill it.
program <<'C'
#include <iconv.h>
#include <locale.h>
#include <stdio.h>
int main(void) {
  setlocale(LC_ALL, "C.UTF-8");
  iconv_open("EUC-JP", "UTF-8");
  puts("alive");
}
C
standalone
expect alive "$(ulimit -f 0; jailed /main)"
