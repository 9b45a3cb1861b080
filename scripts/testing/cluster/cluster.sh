#!/bin/bash
# Runs a command beside a one-node Kubernetes, and then removes the cluster.
#   PROGRAMS=DIR PROJECT=DIR SCRATCH=DIR cluster.sh CMD...
# Root only hands out cgroups and user ids. The cluster runs as an unprivileged user in namespaces of its own: the kernel
# keeps the kubelet from changing the machine's settings, and no link leaves the network.
set -euo pipefail
HOST_UID=100000
STATE=${SCRATCH:?}/state
# The user may be unable to reach the real folders, so they are mounted here.
OWN_PROGRAMS=$SCRATCH/programs OWN_PROJECT=$SCRATCH/project
SELF=$OWN_PROJECT/scripts/testing/cluster/cluster.sh
NODE_IP=10.88.0.1 API_IP=10.89.0.1
export PATH=$SCRATCH/app/bin:$OWN_PROGRAMS/conda/bin:$OWN_PROGRAMS/debian/usr/bin:$OWN_PROGRAMS/debian/usr/sbin:/usr/sbin:/usr/bin:/sbin:/bin

within() { # seconds, command...
  local end=$((SECONDS + $1))
  shift
  until "$@" &>/dev/null; do
    ((SECONDS < end)) || { echo "Timed out: $*" >&2; return 1; }
    sleep 0.2
  done
}

as_root() {
  install -d -o $HOST_UID -g $HOST_UID "$STATE"
  cgroups=() pid=
  trap clean_up EXIT
  trap 'exit 143' INT TERM
  # Children of the cgroups that we are in, whose limits so still hold.
  while IFS=: read -r _ controller parent; do
    controller=${controller#name=}
    group=/sys/fs/cgroup/${controller:-unified}${parent%/}/toolcrib$$
    mkdir "$group"
    cgroups+=("$group")
    if [ "$controller" = cpuset ]; then
      for file in cpuset.cpus cpuset.mems; do cat "$group/../$file" >"$group/$file"; done
    fi
    chown -R $HOST_UID:$HOST_UID "$group"
  done </proc/self/cgroup
  (
    for group in "${cgroups[@]}"; do echo $BASHPID >"$group/cgroup.procs"; done
    exec unshare --net --mount --propagation private "$0" --drop-root "$@"
  ) &
  pid=$!
  within 60 test -e "$STATE/unshared"
  for map in uid_map gid_map; do echo "0 $HOST_UID 65536" >/proc/$pid/$map; done
  touch "$STATE/mapped"
  status=0
  wait $pid || status=$?
  pid=
  exit $status
}

clean_up() {
  set +e
  # All in a PID namespace end with its first process, and the mounts go with them.
  [ -z "$pid" ] || { kill -KILL "$pid"; wait "$pid"; } 2>/dev/null
  for group in "${cgroups[@]}"; do within 30 find "$group" -depth -type d -exec rmdir {} +; done
}

drop_root() {
  mkdir "$OWN_PROGRAMS" "$OWN_PROJECT"
  mount --bind -o ro "${PROGRAMS:?}" "$OWN_PROGRAMS"
  mount --bind -o ro "${PROJECT:?}" "$OWN_PROJECT"
  umount --recursive /sys/fs/cgroup
  cd "$STATE"
  exec setpriv --reuid $HOST_UID --regid $HOST_UID --clear-groups env -i SCRATCH="$SCRATCH" unshare --user "$SELF" --await-map "$@"
}

await_map() {
  touch unshared
  within 60 test -e mapped
  exec unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc "$SELF" --inside "$@"
}

prepare_machine() {
  mkdir run lib log tmp cni pki
  hostname localhost
  mount --bind run /run
  mount --bind lib /var/lib
  mount --bind log /var/log
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  while IFS=: read -r _ controller _; do
    group=/sys/fs/cgroup/${controller#name=}
    case $controller in
      '') mkdir "${group}unified" && mount -t cgroup2 cgroup2 "${group}unified" ;;
      name=*) mkdir "$group" && mount -t cgroup -o "none,$controller" cgroup "$group" ;;
      *) mkdir "$group" && mount -t cgroup -o "$controller" cgroup "$group" ;;
    esac
    # A share of its own, so that busy Pods don't starve the control plane.
    if [[ ,$controller, == *,cpu,* ]]; then mkdir "$group/system" && echo $$ >"$group/system/cgroup.procs"; fi
  done </proc/self/cgroup
  mount --make-rshared /
  ip link set lo up
  # A bridge otherwise takes the address of one of its ports, and changes it as Pods come and go.
  ip link add cni0 address 02:00:00:00:00:01 type bridge
  ip address add $NODE_IP/24 dev cni0
  # With no kube-proxy, the API server itself holds its Service's address.
  ip address add $API_IP/32 dev lo
  ip link set cni0 up
}

start_control_plane() {
  openssl req -x509 -newkey rsa:2048 -nodes -keyout pki/key -out pki/crt -subj /CN=localhost -days 1 \
    -addext subjectAltName=IP:$API_IP 2>/dev/null
  local token
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >pki/tokens
  cat >kubeconfig <<END
current-context: test
apiVersion: v1
kind: Config
contexts: [{ name: test, context: { cluster: test, user: admin } }]
users: [{ name: admin, user: { token: "$token" } }]
clusters: [{ name: test, cluster: { server: "https://$API_IP", certificate-authority: "$STATE/pki/crt" } }]
END
  etcd --data-dir etcd --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
    --listen-peer-urls http://127.0.0.1:2380 &>log/etcd.log &
  kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address $API_IP --secure-port 443 --advertise-address $API_IP \
    --endpoint-reconciler-type none --tls-cert-file pki/crt --tls-private-key-file pki/key --token-auth-file pki/tokens \
    --authorization-mode RBAC --service-account-key-file pki/key --service-account-signing-key-file pki/key \
    --service-account-issuer https://localhost --service-cluster-ip-range $API_IP/24 \
    --kubelet-preferred-address-types Hostname &>log/apiserver.log &
  export API_SERVER_PID=$!
  within 300 kubectl get --raw /readyz
  # Without leader election, they outlast a pause of the API server.
  local common=(--kubeconfig kubeconfig --leader-elect=false --secure-port 0)
  kube-scheduler "${common[@]}" &>log/scheduler.log &
  kube-controller-manager "${common[@]}" --root-ca-file pki/crt \
    --controllers deployment,replicaset,garbagecollector,serviceaccount,root-ca-cert-publisher,persistentvolume-binder \
    &>log/controllers.log &
}

start_node() {
  # The image has no /usr of its own: every container gets this machine's, read-only.
  ctr oci spec | node -e '
    const spec = JSON.parse(fs.readFileSync(0, "utf8"));
    delete spec.process.rlimits;
    spec.mounts.push({ destination: "/usr", source: "/usr", type: "bind", options: ["rbind", "ro"] });
    fs.writeFileSync("container.json", JSON.stringify(spec));'
  cat >containerd.toml <<END
version = 2
root = "$STATE/containerd"
[plugins."io.containerd.internal.v1.opt"]
path = "$STATE/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
stream_server_address = "127.0.0.1"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = { bin_dir = "$OWN_PROGRAMS/debian/usr/lib/cni", conf_dir = "$STATE/cni" }
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
base_runtime_spec = "$STATE/container.json"
END
  cat >cni/10.conflist <<END
{ "cniVersion": "1.0.0", "name": "pods", "plugins": [{ "type": "bridge", "bridge": "cni0",
  "ipam": { "type": "host-local", "subnet": "10.88.0.0/24", "routes": [{ "dst": "$API_IP/32", "gw": "$NODE_IP" }] } }] }
END
  containerd --config containerd.toml &>log/containerd.log &
  within 60 test -S /run/containerd/containerd.sock
  for image in "$SCRATCH"/images/*.tar; do ctr --namespace k8s.io images import "$image" >/dev/null; done
  cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: { KubeletInUserNamespace: true }
address: 127.0.0.1
healthzPort: 0
authentication: { anonymous: { enabled: true }, webhook: { enabled: false } }
authorization: { mode: AlwaysAllow }
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
evictionHard: { memory.available: 0%, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%, imagefs.inodesFree: 0% }
imageGCHighThresholdPercent: 100
makeIPTablesUtilChains: false
oomScoreAdj: 0
resolvConf: ""
volumePluginDir: $STATE/volume-plugins
END
  kubelet --config kubelet.yaml --kubeconfig kubeconfig --node-ip $NODE_IP -v2 &>log/kubelet.log &
  within 180 kubectl wait --for condition=Ready node/localhost --timeout 1s
  kubectl taint node localhost node.kubernetes.io/not-ready- >/dev/null
}

inside() {
  export HOME=$STATE KUBECONFIG=$STATE/kubeconfig TMPDIR=$STATE/tmp NODE_IP
  prepare_machine
  start_control_plane
  start_node
  cd "$OWN_PROJECT"
  "$@"
}

case ${1:-} in
  --drop-root) drop_root "${@:2}" ;;
  --await-map) await_map "${@:2}" ;;
  --inside) inside "${@:2}" ;;
  *) as_root "$@" ;;
esac
