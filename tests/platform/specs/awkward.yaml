# Text that some YAML reader takes for something else. Even the plane's name and namespace are such words.
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata: {name: "on", namespace: "1e3"}
spec:
  openStackRelease: "2026.1"
  region: "no"
  services:
    keystone:
      image: {repository: registry.example.com/keystone, tag: "1234e56"}
      extraConfig:
        DEFAULT: {instance_format: "", instance_uuid_format: "${HOME} $(id)", log_date_format: "雲 ☁️"}
      gateway:
        parentRef: {name: "y"}
        hostname: identity.example.com
        annotations:
          "on": "on"
          "y": "y"
          "N": "N"
          "off": "off"
          is-null: "null"
          is-True: "True"
          is-1_000: "1_000"
          is-0400: "0400"
          is-0o17: "0o17"
          is-0x1F: "0x1F"
          is-0b11: "0b11"
          is-1e3: "1e3"
          is-1234e56: "1234e56"
          is-58467965: "58467965"
          is-2026.10: "2026.10"
          is-2026-01-02: "2026-01-02"
          tilde: "~"
          empty: ""
          sixty: "1:30"
          infinity: "-.inf"
          moment: "2026-01-02T03:04:05Z"
          merge: "<<"
          equals: "="
          symbols: "*a &b !c #d: {e} [f] 'g' \"h\" \\i %j"
          padded: " a "
          indented: "  a\nb\n"
          tabbed: "a\n\tb"
          blank-lines: "\n\na\n\n"
          document: "a\n---\nb\n...\n"
          windows: "a\r\nb"
          separators: "ab\Lc\Pd\_e\uFEFF"
---
apiVersion: forgec.dev/v1alpha1
kind: Environment
spec:
  patches:
    # Flux fails on these as keys of labels or annotations, so there they are refused.
    - target: {kind: ConfigMap, name: on-keystone-release}
      patch: |
        data: {"null": "null", "True": "True", "1_000": "1_000", "0400": "0400", "2026.10": "2026.10"}
