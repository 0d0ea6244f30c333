"""The driver of an Alveo card, on pyxrt."""
