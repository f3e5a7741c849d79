"""An offline translation appliance."""

__version__ = "0.1.0"
