"""Make oslo.service use threads. Designate 23's API leaves it at its default, eventlet, and does not install that."""

from oslo_service import backend

backend.init_backend(backend.BackendType.THREADING)
