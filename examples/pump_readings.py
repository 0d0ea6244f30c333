"""Prints the tutorials' CSV file: made-up readings of a pump, whose signs of wear change half way."""

import random

ROWS = 4000

draw = random.Random(0).random
print("vibration,current,site,state")
for row in range(ROWS):
    vibration, current = 10 * draw(), 4 + 8 * draw()
    site = ("north", "east", "south")[int(3 * draw())]
    worn = vibration > (4 if site == "north" else 6) if row < ROWS // 2 else current > 9
    if draw() < 0.02:  # a wrong label
        worn = not worn
    print(f"{vibration:.2f},{current:.2f},{site},{'worn' if worn else 'healthy'}")
