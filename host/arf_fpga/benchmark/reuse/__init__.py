"""What tree reuse gains and costs."""
