apiVersion: forgec.dev/v1alpha1
summary: The web dashboard.
releases:
  "2026.1": {package: horizon==25.7.0}
  "2026.2": {package: horizon==27.0.0}
requires: [keystone]
cache: true

values:
  publicHosts: "{{ [url.public | host] if spec.gateway or spec.publicEndpoint else [] }}"

secrets:
  - when: not spec.secretKeyRef
    name: horizon-secret-key
    key: secret-key
    path: bootstrap/{{ namespace }}/{{ name }}/secret-key
    length: 64

config:
  /etc/openstack-dashboard/local_settings.py:
    SECRET_KEY:
      secret: "{{ spec.secretKeyRef.name if spec.secretKeyRef else 'horizon-secret-key' }}"
      key: "{{ spec.secretKeyRef.key if spec.secretKeyRef else 'secret-key' }}"
    DEBUG: false
    ALLOWED_HOSTS: >-
      {{ ['localhost', name, name ~ '.' ~ namespace, name ~ '.' ~ namespace ~ '.svc',
      name ~ '.' ~ namespace ~ '.svc.cluster.local'] + publicHosts }}
    OPENSTACK_KEYSTONE_URL: "{{ services.keystone.url.internal }}"
    OPENSTACK_ENDPOINT_TYPE: internalURL
    SESSION_ENGINE: django.contrib.sessions.backends.signed_cookies
    CACHES:
      default:
        BACKEND: django.core.cache.backends.memcached.PyMemcacheCache
        LOCATION: "{{ cache.servers }}"
        # The cache holds the names of compressed assets, which differ between the images of a rollout.
        KEY_PREFIX: "{{ image | digest }}"
        OPTIONS: {connect_timeout: 1, timeout: 1, ignore_exc: true}
    # The image's assets were built for these three.
    COMPRESS_OFFLINE: true
    STATIC_ROOT: /var/lib/openstack/horizon-static
    WEBROOT: /
    SECURE_PROXY_SSL_HEADER: "{{ ['HTTP_X_FORWARDED_PROTO', 'https'] if spec.gateway else none }}"
    CSRF_TRUSTED_ORIGINS: "{{ [url.public] if publicHosts else none }}"
    CSRF_COOKIE_SECURE: "{{ url.public[:6] == 'https:' }}"
    SESSION_COOKIE_SECURE: "{{ url.public[:6] == 'https:' }}"
    LOGGING:
      version: 1
      disable_existing_loggers: false
      handlers: {stderr: {class: logging.StreamHandler}}
      root: {level: INFO, handlers: [stderr]}
protected:
  DEFAULT:
    - WEBSSO_ENABLED
    - WEBSSO_CHOICES
    - WEBSSO_IDP_MAPPING
    - WEBSSO_INITIAL_CHOICE
    - WEBSSO_KEYSTONE_URL
    - WEBSSO_USE_HTTP_REFERER
    - OPENSTACK_KEYSTONE_MULTIDOMAIN_SUPPORT
    - OPENSTACK_KEYSTONE_DEFAULT_DOMAIN
    - OPENSTACK_KEYSTONE_DOMAIN_DROPDOWN
    - OPENSTACK_KEYSTONE_DOMAIN_CHOICES

workloads:
  api:
    container: horizon
    wsgi: openstack_dashboard.wsgi
    uwsgi: [--static-map=/static=/var/lib/openstack/horizon-static]
    port: 8080
    health: /auth/login/
    healthHost: localhost
    # A page loads its assets in parallel, so even the Minimal profile gets two.
    processes: 2

maintenance:
  none: Horizon has no database, and its sessions live in cookies.
