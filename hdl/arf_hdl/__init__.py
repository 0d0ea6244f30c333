"""The specification, the state layout and the gateware of the forest."""
