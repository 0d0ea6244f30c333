"""A small CSV file, which the tests save in other ways."""

BODY = "1.5,red,yes\n-2,blue,no\n,green,yes\n8,red,no\n"
CLEAN = "size,colour,ok\n" + BODY
