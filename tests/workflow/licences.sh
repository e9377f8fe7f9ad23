# Licence texts and package URLs from dpkg, apk, rpm and conda, for --licenses and in a wheel.
need rpm rpmbuild
# shellcheck source=tests/bundle/common.bash
. "$TESTS/bundle/common.bash"
mkdir -p root/{usr/lib,etc,var/lib/dpkg/info,lib/apk/db,opt/env/{lib,conda-meta},opt/cache/info/licenses/more} \
  root/usr/share/{doc/libdeb1,common-licenses,licenses/origin}
for name in deb apk rpm conda plain; do library $name -nostdlib <<<"int $name;"; done
library top -nostdlib -ldeb -lapk -lrpm -lconda -lplain </dev/null
mv in/lib{deb,apk}.so root/usr/lib/
mv in/libconda.so root/opt/env/lib/
printf 'ID=some\nVERSION_ID="12"\n' >root/etc/os-release

echo /usr/lib/libdeb.so >root/var/lib/dpkg/info/libdeb1.list
printf 'Package: libdeb1\nArchitecture: amd64\nVersion: 2+b1\nSource: deb (2)\n' >root/var/lib/dpkg/status
echo 'The text is in /usr/share/common-licenses/GPL.' >root/usr/share/doc/libdeb1/copyright
echo 'The third version' >root/usr/share/common-licenses/GPL-3
ln -s GPL-3 root/usr/share/common-licenses/GPL

printf 'P:other\nF:usr/lib\nR:libother.so\n\nP:libapk\nV:1.0-r2\nA:x86_64\nL:MIT\no:origin\nF:etc\nF:usr/lib\nR:libapk.so\n\n' \
  >root/lib/apk/db/installed
echo "apk's text" >root/usr/share/licenses/origin/COPYING

echo '{"name": "../pack", "version": "3", "extracted_package_dir": "/opt/cache", "files": ["lib/libconda.so"]}' \
  >root/opt/env/conda-meta/pack.json
echo "conda's text" >root/opt/cache/info/licenses/more/LICENSE

# The library's package leaves the text to another of the same source.
cat >some.spec <<SPEC
%define __os_install_post %{nil}
%define _build_id_links none
Name: some
Epoch: 1
Version: 4
Release: 5.el8
License: BSD
Summary: Some
%description
%package libs
Summary: Its library
%description libs
%install
install -D $PWD/in/librpm.so %{buildroot}/usr/lib/librpm.so
install -D $PWD/root/etc/os-release %{buildroot}/usr/share/licenses/some/LICENSE
%files
%license /usr/share/licenses/some/LICENSE
%files libs
/usr/lib/librpm.so
SPEC
export HOME=$PWD
rpmbuild --quiet -bb some.spec >/dev/null 2>&1
rpm --dbpath "$PWD/root/var/lib/rpm" --install --justdb --nodeps rpmbuild/RPMS/*/*.rpm 2>/dev/null
mv in/librpm.so root/usr/lib/
install -D root/etc/os-release root/usr/share/licenses/some/LICENSE

search=(--sysroot root -L root/usr/lib -L root/opt/env/lib -L in)
says 'no licence text was found for 1 file' merge in/libtop.so -o out/libtop.so "${search[@]}" --licenses texts --sbom sbom.json
grep -q 'files: *libplain.so$' said
listing() { (cd "$1"; find . -type f -printf '%P\n' | LC_ALL=C sort | xargs); }
texts='_.._pack/more/LICENSE common-licenses.txt deb/copyright libapk/COPYING some-libs/LICENSE'
expect "$texts" "$(listing texts)"
cmp texts/deb/copyright root/usr/share/doc/libdeb1/copyright
grep -q 'The third version' texts/common-licenses.txt
grep -F '"pkg:deb/some/libdeb1@2%2Bb1?arch=amd64&distro=some-12&upstream=deb%402"' sbom.json
grep -F '"pkg:apk/some/libapk@1.0-r2?arch=x86_64&distro=some-12&upstream=origin"' sbom.json
grep -F "\"pkg:rpm/some/some-libs@4-5.el8?arch=$HOST&distro=some-12&epoch=1&upstream=some-4-5.el8.src.rpm\"" sbom.json
sold --check-only in/libtop.so -o out/libtop.so "${search[@]}" --licenses again
diff -r texts again
says 'there is no rpm on the PATH' env PATH=/nowhere "$SOLD" in/libtop.so --dry-run "${search[@]}" --sbom sbom.json

mkdir -p tree/pkg
cp in/libtop.so tree/pkg/
pack
bundle_wheel "${search[@]}"
wheel_tool unpack out/wheels/*.whl site
diff -r texts site/pkg-1.0.dist-info/licenses/bundled
says 'is within the output' not sold --bundle tree -o out/tree --licenses out/tree/texts
