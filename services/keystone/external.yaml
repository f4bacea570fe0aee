# Used with `mode: External` and with `sharedFrom`. The imported Service becomes Ready once K-ORC has logged in and found
# exactly one identity service.
maintenance:
  none: Someone else runs this Keystone.
manifests:
  - when: not external.sharedFrom
    stage: identity
    object:
      apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Service
      metadata: {name: "{{ plane.name }}-identity-service"}
      spec:
        cloudCredentialsRef: "{{ admin.clouds }}"
        managementPolicy: unmanaged
        import:
          filter: {type: identity, name: "{{ external.serviceName }}"}
