"""How single images differ from the rule: one tag, holding the Python packages that a descriptor names."""

# Names that are a further tag of another service's image. The fake virt driver needs nothing beyond Nova.
ALIASES = {"nova-compute": "nova"}

# Images of Debian packages alone: the script in recipes/, by name and tag. The tag is not the version that Debian has.
DEBIAN = {("ovn", "26.03.2"): "ovn.sh"}
