"""Where a forest's state lies, for the gateware, the model and the host alike."""
