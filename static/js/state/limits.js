// What the page must know of the server's limits before it can ask.

// As in core/limits.py. The server cannot say which message was too long, and closes the socket on a far longer one.
export const MESSAGE_BYTES = 8_000_000;
