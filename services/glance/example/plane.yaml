apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: cloud}
spec:
  openStackRelease: "2026.1"
  services:
    keystone: {}
    glance:
      backends:
        - name: main
          type: S3
          isDefault: true
          s3: {endpoint: "https://s3.example.com", bucket: images, credentialsSecretRef: {name: image-bucket}}
