#!/bin/bash
# guest.sh DISK WORK INIT: a raw disk of 64 MiB. Its first half is a FAT file system that boots, and the rest is free.
set -euo pipefail

disk=$1 init=$3
cd "$2"
kernel=$(apt-cache depends "linux-image-cloud-amd64" | awk '/Depends: linux-image/ { print $2 }')
apt-get download -qq "$kernel" busybox-static
for package in *.deb; do dpkg-deb --extract "$package" unpacked; done

mkdir -p initrd/{bin,dev,modules,proc,sys}
cp unpacked/bin/busybox initrd/bin
install -m 755 "$init" initrd/init
find unpacked \( -name 'virtio*.ko' -o -name '*failover.ko' -o -name 8021q.ko -o -name garp.ko -o -name mrp.ko -o -name stp.ko -o -name llc.ko \) -exec cp -t initrd/modules {} +
(cd initrd && find . | cpio --quiet -o -H newc | gzip) > initrd.gz
echo 'DEFAULT /vmlinuz initrd=/initrd.gz console=ttyS0 quiet no_timer_check' > syslinux.cfg

truncate -s 32M "$disk"
mformat -i "$disk" -T 65536 -h 16 -s 63 ::
mcopy -i "$disk" unpacked/boot/vmlinuz-* ::vmlinuz
mcopy -i "$disk" initrd.gz syslinux.cfg ::
syslinux --install "$disk"
truncate -s 64M "$disk"
