"""The web application.

A message comes in by `conversation` (the socket) or `streaming` (HTTP), and `reading` parses it. The `office` has it
weighed and sends it to a desk, which is this process or a worker. There `jobs` takes one of the `answers` a slice
further at each turn.
"""
