# The keys with which compute nodes trust each other. All pools share them, so that an instance can move between pools.
# A new key would cut each node off from the others until all have restarted, so neither key is ever replaced.
manifests:
  - when: needsCA or needsSSH
    object:
      apiVersion: cert-manager.io/v1
      kind: Issuer
      metadata: {name: "{{ name }}-self-signed"}
      spec: {selfSigned: {}}
  # Of the SSH key's Secret, only the key is used.
  - forEach: "[exports.libvirtCA if needsCA else none, exports.sshKey if needsSSH else none] | select"
    object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ item }}"}
      spec:
        secretName: "{{ item }}"
        commonName: nova-compute
        isCA: "{{ item == exports.libvirtCA }}"
        duration: 175200h
        privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
        issuerRef: {kind: Issuer, name: "{{ name }}-self-signed"}
  # QEMU shows a guest's console only to a client with a certificate from the nodes' CA.
  - when: encryptsConsoles
    object:
      apiVersion: cert-manager.io/v1
      kind: Issuer
      metadata: {name: "{{ exports.libvirtCA }}"}
      spec: {ca: {secretName: "{{ exports.libvirtCA }}"}}
  - when: encryptsConsoles
    object:
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: "{{ name }}-vnc-client"}
      spec:
        secretName: "{{ name }}-vnc-client"
        commonName: nova-novncproxy
        usages: [digital signature, key encipherment, client auth]
        issuerRef: {kind: Issuer, name: "{{ exports.libvirtCA }}"}
