"""Boards, and what a core costs on them: estimated, synthesised, and placed and routed."""
