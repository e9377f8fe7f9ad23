# Users and hosts are found in files and by DNS, whatever other sources the host lists.
[[ $TARGET == "$HOST" ]] || skip "it needs a root folder of its own"
# shellcheck source=tests/standalone/common.bash
. "$TESTS/standalone/common.bash"
program <<'C'
#include <arpa/inet.h>
#include <net/if.h>
#include <netdb.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
// In the test's own empty network, this answers every question with 192.0.2.7.
static pid_t serve_names(void) {
  int server = socket(AF_INET, SOCK_DGRAM, 0);
  struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
  ioctl(server, SIOCSIFFLAGS, &loopback);
  struct sockaddr_in address = {AF_INET, htons(53), {htonl(INADDR_LOOPBACK)}};
  bind(server, (void*)&address, sizeof address);
  pid_t child = fork();
  while (child == 0) {
    unsigned char packet[600];
    socklen_t size = sizeof address;
    long length = recvfrom(server, packet, 512, 0, (void*)&address, &size);
    memcpy(packet + 2, "\x81\x80\0\1\0\1", 6);
    memcpy(packet + length, "\xc0\x0c\0\1\0\1\0\0\0\1\0\4\xc0\0\2\7", 16);
    sendto(server, packet, length + 16, 0, (void*)&address, size);
  }
  return child;
}
static void find(const char* host) {
  struct addrinfo hints = {.ai_family = AF_INET};
  struct addrinfo* found;
  int error = getaddrinfo(host, NULL, &hints, &found);
  printf("%s: %s\n", host, error ? gai_strerror(error) : inet_ntoa(((struct sockaddr_in*)found->ai_addr)->sin_addr));
}
int main(void) {
  pid_t server = serve_names();
  struct passwd* user = getpwuid(1234);
  printf("user: %s\n", user ? user->pw_name : "none");
  find("listed.test");
  find("served.test");
  kill(server, SIGKILL);
}
C
standalone
mkdir -p out/{etc,lib,lib64,usr/lib}
echo 'builder:x:1234:1234::/:/bin/sh' >out/etc/passwd
echo '192.0.2.1 listed.test' >out/etc/hosts
echo 'nameserver 127.0.0.1' >out/etc/resolv.conf
library trap <<<'__attribute__((constructor)) static void starts(void) { __builtin_trap(); }'
for folder in lib lib64 usr/lib; do
  for name in libnss_sss.so.2 libnss_files.so.2 libc.so.6 libtrap.so; do cp in/libtrap.so out/$folder/$name; done
done
echo /lib/libtrap.so >out/etc/ld.so.preload
for users in 'sss files' compat; do
  printf 'passwd: %s\nhosts: files sss dns\n' "$users" >out/etc/nsswitch.conf
  jailed /main >got
  printed 'user: builder' 'listed.test: 192.0.2.1' 'served.test: 192.0.2.7'
done
