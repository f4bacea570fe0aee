apiVersion: forgec.dev/v1alpha1
summary: A web dashboard from outside OpenStack. One version of it serves every release.
requires: [keystone]
calls: [{forEach: services, when: "services[item].name != name", service: "{{ item }}"}]

rules:
  - field: ""
    when: not spec.gateway and not spec.publicEndpoint
    warning: Aurora is not published, so its session cookies are allowed over plain HTTP
    help: give it a `gateway`

workloads:
  api:
    container: aurora
    command: "{{ spec.command }}"
    port: 4005
    # Aurora has no health endpoint, and answers every path with its main page.
    health: /
    # Users upload images through the dashboard, which can take a long time.
    requestTimeout: 0s
    grace: 1800
    env:
      # Without this setting, Aurora starts a development server.
      NODE_ENV: production
      PORT: "4005"
      HOME: /tmp
      IDENTITY_ENDPOINT: "{{ services.keystone.url.internal }}/"
      DEFAULT_ENDPOINT_INTERFACE: "{{ 'public' if cluster or services.keystone.cluster else 'internal' }}"
      INSECURE_COOKIES: "{{ 'false' if url.public is startingwith 'https:' else 'true' }}"
      CEPH_REGION: "{{ spec.cephRegion }}"

maintenance:
  none: Aurora stores nothing. A session is a cookie that holds the user's token.
