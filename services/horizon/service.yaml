apiVersion: forgec.dev/v1alpha1
summary: The web dashboard.
releases:
  "2026.1": {package: horizon==25.7.0}
  "2026.2": {package: horizon==27.0.0}
requires: [keystone]
cache: true
calls:
  - {forEach: services, when: "services[item].name != name", service: "{{ item }}"}
  # With several regions, the dashboard calls every service at its public URL.
  - {when: client.region_name, url: "{{ services.keystone.url.public }}"}

rules:
  - field: publicEndpoint
    when: spec.publicEndpoint and spec.publicEndpoint | length > 499
    error: the URL has more than 499 characters
    help: shorten it
  - field: multiDomain
    when: spec.multiDomain and spec.multiDomain.domainDropdown and not (spec.multiDomain.enabled and spec.multiDomain.domainChoices)
    error: "a dropdown needs `enabled: true` and `domainChoices`"
    help: set both, or remove `domainDropdown`
  - field: multiDomain
    when: spec.multiDomain and not spec.multiDomain.enabled and not spec.multiDomain.domainDropdown
    warning: "this has no effect without `enabled: true`"
    help: set that, or remove the block
  - field: multiDomain.domainChoices
    when: spec.multiDomain and spec.multiDomain.enabled and spec.multiDomain.domainChoices and not spec.multiDomain.domainDropdown
    warning: this has no effect without a dropdown
    help: "set `domainDropdown: true`, or remove the choices"
  - forEach: spec.multiDomain.domainChoices if spec.multiDomain else []
    field: multiDomain.domainChoices[{{ index }}].name
    when: item.name in spec.multiDomain.domainChoices[:index] | map(attribute='name')
    error: the domain `{{ item.name }}` is in the list already
    help: remove one of the two
  - field: publicEndpoint
    when: >-
      services.keystone.exports.providers
      and not ((spec.gateway or spec.publicEndpoint) and (services.keystone.spec.gateway or services.keystone.spec.publicEndpoint))
    warning: the login page offers no single sign-on, since a browser must reach both Horizon and Keystone
    help: give both a `gateway` or a `publicEndpoint`
  - field: extraConfig[ALLOWED_HOSTS]
    when: spec.extraConfig.ALLOWED_HOSTS is defined and not ['localhost', '*'] | select('in', spec.extraConfig.ALLOWED_HOSTS) | list
    error: the pods' probes ask for `localhost`, and would fail
    help: add it to the list

values:
  keystone: "{{ services.keystone }}"
  inCache: "{{ spec.session is not none and spec.session.backend == 'Cache' }}"
  domains: "{{ spec.multiDomain if spec.multiDomain and spec.multiDomain.enabled else none }}"
  hasDomains: "{{ domains is not none or 'LDAP' in keystone.exports.backends | map(attribute='type') }}"
  hasSso: >-
    {{ (spec.gateway or spec.publicEndpoint) and (keystone.spec.gateway or keystone.spec.publicEndpoint)
    and keystone.exports.providers }}
  ssoChoices:
    - {id: credentials, label: Keystone Credentials}
    - {forEach: keystone.exports.providers, id: "{{ item.id }}_{{ item.protocol }}", label: "{{ item.id }}"}
  ssoIds: "{{ ssoChoices[1:] | map(attribute='id') | list }}"
  publicHosts: "{{ [url.public | host] if spec.gateway or spec.publicEndpoint else [] }}"
  # The Python packages that add dashboard panels for the plane's services.
  plugins:
    - "{{ 'heat_dashboard' if services.heat is defined else none }}"
    - "{{ 'octavia_dashboard' if services.octavia is defined else none }}"
  # Each folder that is mounted in this directory is a theme.
  themes:
    - forEach: spec.extraMounts | map(attribute='path') | map('split', '/')
      when: item[:3] == ['', 'etc', 'horizon-themes'] and item | length == 4
      name: "{{ item[3] }}"
      entry: ["{{ item[3] }}", "{{ item[3] | title }}", "{{ item | join('/') }}"]
  # Plugins and themes need static assets that the image does not contain.
  buildsAssets: "{{ plugins + themes != [] }}"
  imageAssets: /var/lib/openstack/horizon-static
  assets: "{{ '/var/lib/horizon/static' if buildsAssets else imageAssets }}"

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
    OPENSTACK_ENDPOINT_TYPE: "{{ 'publicURL' if cluster or keystone.cluster or client.region_name else 'internalURL' }}"
    OPENSTACK_SSL_CACERT: "{{ client.cafile }}"
    DEFAULT_SERVICE_REGIONS: "{{ {'*': client.region_name} if client.region_name else none }}"
    OPENSTACK_KEYSTONE_MULTIDOMAIN_SUPPORT: "{{ hasDomains or none }}"
    OPENSTACK_KEYSTONE_DEFAULT_DOMAIN: "{{ domains.defaultDomain if domains else none }}"
    OPENSTACK_KEYSTONE_DOMAIN_DROPDOWN: "{{ domains and domains.domainDropdown or none }}"
    OPENSTACK_KEYSTONE_DOMAIN_CHOICES: "{{ domains.domainChoices | pairs('name', 'label') if domains and domains.domainDropdown else none }}"
    WEBSSO_ENABLED: "{{ true if hasSso else none }}"
    WEBSSO_CHOICES: "{{ ssoChoices | pairs('id', 'label') if hasSso else none }}"
    WEBSSO_INITIAL_CHOICE: "{{ 'credentials' if hasSso else none }}"
    WEBSSO_IDP_MAPPING: "{{ ssoIds | zip(keystone.exports.providers | pairs('id', 'protocol')) | to_map if hasSso else none }}"
    WEBSSO_KEYSTONE_URL: "{{ keystone.url.public if hasSso else none }}"
    # Without this, Horizon would validate the token at any URL that the browser sends as the referrer.
    WEBSSO_USE_HTTP_REFERER: "{{ false if hasSso else none }}"
    SESSION_ENGINE: django.contrib.sessions.backends.{{ 'cache' if inCache else 'signed_cookies' }}
    # Horizon 25 drops the internal endpoints from the session's catalog while it lists the public ones. A refresh would
    # save that session, and every later page would fail.
    SESSION_REFRESH: "{{ false if release == '2026.1' else none }}"
    SESSION_CACHE_ALIAS: "{{ 'sessions' if inCache else none }}"
    CACHES:
      default:
        BACKEND: django.core.cache.backends.memcached.PyMemcacheCache
        LOCATION: "{{ cache.servers }}"
        # The cache holds the names of compressed assets, which differ between the images of a rollout.
        KEY_PREFIX: "{{ image | digest }}"
        OPTIONS: {connect_timeout: 1, timeout: 1, ignore_exc: true}
      # This cache has no key prefix, so sessions survive an upgrade.
      sessions:
        when: inCache
        BACKEND: django.core.cache.backends.memcached.PyMemcacheCache
        LOCATION: "{{ cache.servers }}"
        OPTIONS: {connect_timeout: 1, timeout: 1}
    # The default theme stays available, because another theme may import it.
    AVAILABLE_THEMES: "{{ [['default', 'Default', 'themes/default']] + themes | map(attribute='entry') | list if themes else none }}"
    SELECTABLE_THEMES: "{{ themes | map(attribute='entry') | list or none }}"
    DEFAULT_THEME: "{{ themes[0].name if themes else none }}"
    # The assets in the image were built for the next three settings.
    COMPRESS_OFFLINE: true
    STATIC_ROOT: "{{ assets }}"
    WEBROOT: /
    SECURE_PROXY_SSL_HEADER: "{{ ['HTTP_X_FORWARDED_PROTO', 'https'] if spec.gateway or tls.offered else none }}"
    CSRF_TRUSTED_ORIGINS: "{{ [url.public] if publicHosts else none }}"
    CSRF_COOKIE_SECURE: "{{ url.public[:6] == 'https:' }}"
    SESSION_COOKIE_SECURE: "{{ url.public[:6] == 'https:' }}"
    LOGGING:
      version: 1
      disable_existing_loggers: false
      formatters: {when: logs.json, json: {"()": oslo_log.formatters.JSONFormatter}}
      handlers: {stderr: {class: logging.StreamHandler, formatter: "{{ 'json' if logs.json else none }}"}}
      root: {level: INFO, handlers: [stderr]}
  /opt/pod/build_assets.py: "{{ script('build_assets.py') if buildsAssets else none }}"
  /opt/pod/panels.py: "{{ script('panels.py') if buildsAssets else none }}"
python:
  defaults: openstack_dashboard.settings
  imports: "{{ ['panels'] if buildsAssets else [] }}"
protected:
  DEFAULT:
    - "{{ 'SESSION_ENGINE' if spec.session else none }}"
    - "{{ 'CACHES' if inCache else none }}"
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
    uwsgi: ["--static-map=/static={{ assets }}"]
    port: 8080
    health: /auth/login/
    healthHost: localhost
    # A page loads its assets in parallel, so there are two processes even in the Minimal profile.
    processes: 2
    # Users upload images through the dashboard, which can take a long time.
    requestTimeout: 4h
    grace: 1800
    env: {when: buildsAssets, PYTHONPATH: /opt/pod, DASHBOARD_PLUGINS: "{{ plugins | join(' ') }}"}
    mounts:
      assets: {when: buildsAssets, path: "{{ assets }}", emptyDir: {}}
    sidecars:
      build-assets:
        when: buildsAssets
        init: true
        command: [python3, /opt/pod/build_assets.py, "{{ imageAssets }}", "{{ assets }}", "{{ '--themes' if themes else none }}"]
        resources: {requests: {cpu: 70m, memory: 720Mi}, limits: {memory: 720Mi}}

maintenance:
  none: Horizon has no database, and its sessions expire by themselves.
