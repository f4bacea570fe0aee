"""How single images differ from the rule: one tag, holding the Python packages that a descriptor names."""

# Names that are a further tag of another service's image.
ALIASES = {"nova-compute": "nova"}

# Images of Debian packages alone: the script in recipes/, by name and tag. The tag is not the version that Debian has.
DEBIAN = {("ovn", "26.03.2"): "ovn.sh"}

# The servers that a site has beside its cloud, by image. Each image is the base with these Debian packages.
SITE_SERVERS = {
    "localhost/ceph:test": ["ceph-mon", "ceph-mgr", "ceph-osd"],
    "localhost/powerdns:test": ["pdns-server", "pdns-backend-sqlite3", "sqlite3"],
}

# Images of one program, by name. The program comes from install.sh or from FORGEC_OPERATORS, whatever the tag.
PROGRAMS = {
    "traefik": "/usr/local/bin/traefik",
    "memcached-exporter": "/usr/bin/memcached_exporter",
    "mysqld-exporter": "/usr/bin/mysqld_exporter",
    "openstack-exporter": "/usr/bin/openstack-exporter",
    "openstack-network-exporter": "/app/openstack-network-exporter",
}

LIBVIRT = "localhost/libvirt:test"

# The Debian release that has each series of MariaDB. The patch level in a tag is not the one that Debian has.
MARIADB_SUITES = {"10.11": "bookworm", "11.8": "trixie"}
GALERA_LIBRARY = "/usr/lib/galera/libgalera_smm.so"

# What the operators run for an object that names no image. MariaDB's is older than the pinned one, as on an old plane.
DEFAULT_MARIADB = "docker.io/library/mariadb:10.11.0"
DEFAULT_MEMCACHED = "docker.io/library/memcached:1.6"
# One image of each recipe, so that they can be built before a cluster is up.
SERVERS = (DEFAULT_MARIADB, "docker.io/library/mariadb:11.8.10", DEFAULT_MEMCACHED)
