"""The golden model, the cocotb bench and the compiled RTL runner."""
