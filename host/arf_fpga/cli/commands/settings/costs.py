"""What each setting costs and each preset is for, in words. All else about them is in their definitions."""

COSTS = {
    "trees": "Memory in proportion, and a cycle a sample for each tree of a lane.",
    "seed": "None.",
    "depth": "A pipeline stage and a node memory in every lane for each level.",
    "level_nodes": "Node memory in proportion, on the levels that reach it.",
    "leaves": "Leaf memory in proportion, times the classes.",
    "slots": "Statistics memory in proportion, times the classes and `tests`. Too few slow the growth.",
    "tests": "Logic, statistics memory and the split engine's time in proportion, up to two a feature.",
    "poisson_mean": "No area. A higher mean tries splits more often, which can take cycles.",
    "grace": "No area. A lower weight tries splits more often, which can take cycles.",
    "split_delta": "No area. A higher value splits sooner, on less evidence.",
    "hard_votes": "It saves the multipliers that weigh votes, and usually loses accuracy.",
    "background": "Twice the trees' memory, and a cycle a sample for each background tree that is alive.",
    "delay": "A short one makes the pipeline wait, which takes cycles. A long one slows the first learning.",
    "warning_delta": "No area. A higher value starts more background trees, which take cycles.",
    "drift_delta": "No area. A higher value replaces trees sooner, and more often for nothing.",
    "reuse": "Half as much memory again for the trees, a host beside the core, and up to `reuse_clocks`.",
    "reuse_epsilon": "No area. A higher value brings fewer trees back.",
    "reuse_delta": "No area. With a higher value, more promoted trees overwrite their forerunners.",
    "reuse_distance": "No area. A lower value remembers more states, whose trees take cycles to move.",
    "reuse_pool": "The host's memory and the size of a checkpoint, in proportion.",
    "reuse_clocks": "As many cycles a sample, at most. With too few, only some of the trees are moved.",
    "lanes": "Logic in proportion. It divides the cycles, until `delay` or the pipeline limits them.",
    "tag_bits": "A few flip-flops, and the width of samples and results.",
    "queue": "Memory for as many samples. Too few idle the lanes; a compact core is tens of times slower.",
    "split_width": "Logic in every lane, in proportion. It shortens each try at a split.",
    "statistics_banks": "An Alveo card's memory port and queues for each. It pays for large statistics.",
}

PRESET_MEANINGS = {
    "default": "Fits a mid-range open board.",
    "large": "Many larger trees, for an Alveo card.",
    "fast": "As many trees, in the fewest cycles. Its long `delay` suits long streams.",
    "ridder": "The published design's sizes, weights, grace period, votes and deltas.",
}
