apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
# The guest has no systemd, no iptables and no resolver, and nothing calls its kubelet.
cgroupDriver: cgroupfs
makeIPTablesUtilChains: false
resolvConf: ''
enableServer: false
# Emulation is slow.
runtimeRequestTimeout: 15m
# No registry could give an image back.
imageGCHighThresholdPercent: 100
