"""Pipelines, memories, queues and small combinational pieces, which know nothing of the forest."""
