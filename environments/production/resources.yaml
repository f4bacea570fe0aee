# What users find in the cloud after the first merge.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Flavor
metadata: {name: small}
spec:
  resource: {vcpus: 1, ram: 2048, disk: 20}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Flavor
metadata: {name: medium}
spec:
  resource: {vcpus: 2, ram: 4096, disk: 40}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Flavor
metadata: {name: large}
spec:
  resource: {vcpus: 4, ram: 8192, disk: 80}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: VolumeType
metadata: {name: ceph}
spec:
  resource:
    isPublic: true
    extraSpecs: [{name: volume_backend_name, value: ceph}]
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Subnet
metadata: {name: public}
spec:
  resource:
    networkRef: public
    ipVersion: 4
    cidr: 198.51.100.0/24
    enableDHCP: false
    allocationPools: [{start: 198.51.100.10, end: 198.51.100.250}]
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Subnet
metadata: {name: office}
spec:
  resource: {networkRef: office, ipVersion: 4, cidr: 203.0.113.0/24}
