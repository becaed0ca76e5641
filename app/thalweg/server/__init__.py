"""The web application.

`websocket` and `http` carry messages to `thalweg.dispatch`. The `scheduler` gives each job to a `worker_process`, where
jobs take turns in a `queue`, and moves one that proves heavy. `worker` is the program that such a process runs.
"""
