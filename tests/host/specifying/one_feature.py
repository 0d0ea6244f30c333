"""The text of a CSV file that has one feature."""


def table(cells, labels="ab"):
    return "x,y\n" + "".join(f"{cell},{labels[row % len(labels)]}\n" for row, cell in enumerate(cells))
