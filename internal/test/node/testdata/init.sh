# The machine's first process.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
busybox mount -t proc proc /proc
busybox --install -s
mount -t sysfs sys /sys
mount -t cgroup2 cgroup /sys/fs/cgroup
mount -t devtmpfs dev /dev
mkdir -p /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t tmpfs run /run
ln -s /run /var/run
mount --make-rshared /
for name in iptables iptables-save iptables-restore; do ln -sf xtables-legacy-multi /usr/sbin/$name; done
for module in virtio_net overlay br_netfilter veth nf_conntrack; do modprobe $module; done

hostname node
echo '127.0.0.1 localhost node' > /etc/hosts
echo 'root:x:0:0::/:/bin/sh' > /etc/passwd
tr -d - < /proc/sys/kernel/random/uuid > /etc/machine-id
touch /etc/resolv.conf
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.2/24 dev eth0
ip route add default via 10.0.2.1
echo 1 > /proc/sys/net/ipv4/ip_forward

cat > /etc/cni/net.d/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "isDefaultGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}]}
END
cat > /etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "registry.example.com/curfew:busybox"
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
END
cat > /node/kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
runtimeRequestTimeout: 10m
END

# Starting a pod takes all of the emulated processors, so the pods that are running come first.
echo +cpu > /sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/system
echo 15 > /sys/fs/cgroup/system/cpu.weight
echo $$ > /sys/fs/cgroup/system/cgroup.procs

containerd --log-level warn &
for tag in busybox 1; do
  until ctr -n k8s.io images import /node/$tag.tar; do sleep 2; done
  ctr -n k8s.io images tag localhost/curfew:$tag registry.example.com/curfew:$tag
done
kube-proxy --kubeconfig /node/kubeconfig --conntrack-max-per-core 0 --cluster-cidr 10.244.0.0/24 &
kubelet --kubeconfig /node/kubeconfig --config /node/kubelet.yaml --node-ip 10.0.2.2 &
wait
