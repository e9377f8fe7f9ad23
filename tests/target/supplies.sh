# A bundle and a standalone program end with one note on what the target has to supply.
# shellcheck source=tests/target/common.bash
. "$TESTS/target/common.bash"
only_on x86_64
system built
mkdir -p built/etc/{tool/{certs,private},fonts/conf.d} built/usr/{share/{zoneinfo,main,unused},lib/tool/plugins,bin}
touch built/etc/tool/{certs/one,certs/two,key} built/usr/share/{zoneinfo/UTC,main/table,unused/file} built/usr/bin/other
touch built/etc/fonts/{fonts.conf,conf.d/one} built/etc/paper
chmod 600 built/etc/tool/key
library ltdl </dev/null
library EGL </dev/null
library wayland-client </dev/null
cp in/libEGL.so built/usr/lib/tool/plugins/codec.so
library top -lltdl -lEGL -lwayland-client <<'C'
#include <time.h>
const char* volatile list = "R@/etc/paper:/usr/bin:/etc/tool/certs:/etc/fonts/conf.d";
const char* volatile paths[] = {"/etc/tool/certs/one", "/etc/tool/key", "/etc/tool/absent",
                                "/usr/lib/tool/plugins/%s.so", "/usr/lib/tool/plugins/codec.so", "see /usr/share/unused"};
int top(void) { return localtime(&(time_t){0}) != 0; }
C
caller
cp -r in tree
rm tree/lib*
printf '#! /bin/sh -e\n' >tree/script
chmod +x tree/script
flags=(--sysroot built -L in)

sold --bundle tree -o out/tree "${flags[@]}" --fatal-warnings --report report.json 2>said
diff - <(sed -n '/has to supply/,$p' said | cut -d';' -f1 | sed 's/  */ /g') <<'TEXT'
sold: note: the target has to supply these
 libraries: libltdl.so, libEGL.so
 programs: /bin/sh, and what their scripts run
 plugins: /usr/lib/tool/plugins, probably
 data: /usr/share/main, probably, for main
 data: /etc/paper, /etc/tool/certs, /etc/fonts, probably, for libtop.so
 data: /usr/share/zoneinfo, probably, for the C library
 drivers: a newer graphics driver may fail with the output's own copy of these
TEXT
grep -q 'add -e libwayland-client.so$' said
python3 - <<'PYTHON'
import json
supplies = json.load(open("report.json"))["target_supplies"]
assert supplies["libraries"] == ["libltdl.so", "libEGL.so"], supplies
assert {"path": "/etc/tool/certs", "user": "libtop.so", "plugins": False} in supplies["data"], supplies
assert supplies["shared_with_drivers"] == ["libwayland-client.so"], supplies
PYTHON

# What every target has is left out.
system target
cp in/lib{ltdl,EGL,wayland-client}.so target/usr/lib/
cp -r built/usr/share target/usr/
sold --bundle tree -o out/again "${flags[@]}" -e libwayland-client --runs-on target 2>said
grep -q /etc/tool/certs said
not grep -E 'zoneinfo|share/main|drivers:' said

says 'libraries: libEGL.so$' merge in/main -o out/main --standalone -e libEGL
never_says 'has to supply' merge in/main -o out/main
