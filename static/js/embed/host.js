// The page that holds this one in a frame.

export const framed = window.parent !== window;

/** Any site may frame the page, and nothing that it says is secret. @param {object | string} message */
export function tellHost(message) {
  if (framed) window.parent.postMessage(message, "*");
}

/** Hear the parent window, and no other. @param {(message: any) => void} listener */
export function hearHost(listener) {
  if (framed) addEventListener("message", (event) => event.source === window.parent && listener(event.data));
}
