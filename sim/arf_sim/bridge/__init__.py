"""A simulated USB serial bridge, between a pseudo-terminal and a design's UART pins."""

from arf_sim.bridge.bridge import Bridge, Traffic
from arf_sim.bridge.noise import Noise

__all__ = ["Bridge", "Noise", "Traffic"]
