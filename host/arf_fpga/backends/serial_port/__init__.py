"""The host's end of the wire protocol, and the `serial` backend on top of it."""
