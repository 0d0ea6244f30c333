"""What every component is built from: pipelines, state memories and small combinational pieces."""
