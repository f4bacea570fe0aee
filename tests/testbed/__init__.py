"""A real Kubernetes node for the live tests. See README.md."""

from .api import NotFound, Object, condition, is_true
from .cluster import Cluster
from .images import custom_image, program_image, service_image
from .net import HttpError
from .process import CommandError, wait_for

__all__ = [
    "Cluster",
    "CommandError",
    "HttpError",
    "NotFound",
    "Object",
    "condition",
    "custom_image",
    "is_true",
    "program_image",
    "service_image",
    "wait_for",
]
