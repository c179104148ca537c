#!/bin/sh
# Makes the machine's disk and initramfs in the current directory, which already holds node/ with the test's own files.
# Arguments: Debian's unpacked files, the directory of the Kubernetes programs, and the directory of these scripts.
set -eu
debian=$1 kubernetes=$2 scripts=$3
kernel=$(ls "$debian/lib/modules")

cp -a "$debian" root
mv node root/node
mv root/boot/vmlinuz-* vmlinuz
cp "$kubernetes/kubelet" "$kubernetes/kube-proxy" root/usr/bin/
cp "$scripts/init.sh" root/node/init.sh
for dir in dev proc sys run tmp sbin var/log etc/containerd etc/cni/net.d; do mkdir -p "root/$dir"; done
root/bin/busybox depmod -b root "$kernel"

mkdir -p early/bin early/dev early/root "early/lib/modules/$kernel"
cp root/bin/busybox early/bin/
find root/lib/modules -name 'virtio*.ko' -exec cp {} "early/lib/modules/$kernel/" \;
root/bin/busybox depmod -b early "$kernel"
cat > early/init <<END
#!/bin/busybox sh
export PATH=/bin
busybox mount -t devtmpfs dev /dev
busybox modprobe -a virtio_pci virtio_blk
until busybox mount -t ext4 /dev/vda /root; do busybox sleep 1; done
exec busybox switch_root /root /bin/busybox sh /node/init.sh
END
chmod +x early/init
(cd early && find . | ../root/bin/busybox cpio -o -H newc) > initramfs
mkfs.ext4 -q -d root disk 6G
rm -r root early
