"""A message in, replies out, whatever carries them.

`session.Session` is all that a transport needs. It reads a message with `messages`, finds its type in `requests`, and
has one of the `answers` computed a slice at a time.
"""
