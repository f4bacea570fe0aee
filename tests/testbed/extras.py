"""How single images differ from the rule: one tag, holding the Python packages that a descriptor names."""

# Further Python packages, by service and release.
PACKAGES = {
    ("neutron", "2026.2"): ["eventlet"],  # Neutron 29 imports oslo_service.wsgi, which needs it and does not require it
}

# Further files, by absolute path.
FILES = {
    "nova": {"/usr/share/novnc/vnc_lite.html": "<!DOCTYPE html><title>A placeholder for noVNC</title>\n"},
}

# Names that are a further tag of another service's image. The fake virt driver needs nothing beyond Nova.
ALIASES = {"nova-compute": "nova"}

# Images of Debian packages alone: the script in recipes/, by name and tag. The tag is not the version that Debian has.
DEBIAN = {("ovn", "26.03.2"): "ovn.sh"}
