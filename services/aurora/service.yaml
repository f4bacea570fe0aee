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
    # It has no health route, and answers any path with its page.
    health: /
    # Images are uploaded through it.
    requestTimeout: 0s
    grace: 1800
    env:
      # Otherwise it starts a development server.
      NODE_ENV: production
      PORT: "4005"
      HOME: /tmp
      IDENTITY_ENDPOINT: "{{ services.keystone.url.internal }}/"
      DEFAULT_ENDPOINT_INTERFACE: "{{ 'public' if cluster or services.keystone.cluster else 'internal' }}"
      INSECURE_COOKIES: "{{ 'false' if url.public is startingwith 'https:' else 'true' }}"
      CEPH_REGION: "{{ spec.cephRegion }}"

maintenance:
  none: Aurora stores nothing. A session is a cookie that holds the user's token.
