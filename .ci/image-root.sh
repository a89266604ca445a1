#!/usr/bin/env bash
# Usage: image-root.sh BINARY ROOT. Lays out the container image's whole file system in the folder ROOT.
set -euo pipefail
binary=$1 root=$2

install -D --strip "$binary" "$root/usr/bin/reckon"
ldd "$binary" | grep -oE '/[^ ]+' | while read -r library; do
  install -D "$library" "$root$library"
done
install -D --mode 644 /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/ca-certificates.crt"
install -d --mode 1777 "$root/tmp"
install -d "$root/var/lib/reckon"
echo 'reckon:x:65532:65532::/var/lib/reckon:' >"$root/etc/passwd"
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"
