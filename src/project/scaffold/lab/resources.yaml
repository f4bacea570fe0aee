# What users find in the cloud after the first merge.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Flavor
metadata: {name: tiny}
spec:
  resource: {vcpus: 1, ram: 256, disk: 1}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Image
metadata: {name: cirros}
spec:
  resource:
    visibility: public
    content:
      diskFormat: qcow2
      download: {url: "https://download.cirros-cloud.net/0.6.3/cirros-0.6.3-x86_64-disk.img"}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Network
metadata: {name: private}
spec:
  resource: {shared: true}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Subnet
metadata: {name: private}
spec:
  resource: {networkRef: private, ipVersion: 4, cidr: 10.10.0.0/24}
