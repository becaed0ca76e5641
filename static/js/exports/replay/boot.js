// The one script that a replay or a live file runs: it unpacks the page's modules and starts them.

(async () => {
  /** @param {string} name */
  function unpacked(name) {
    const text = atob(document.getElementById(`packed-${name}`)?.textContent ?? "");
    // A live file has plotly.js among its engine's files.
    if (!text) return "";
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  }

  if (!window.DecompressionStream) {
    document.body.className = "";
    document.body.textContent = "This file needs a newer browser, such as Safari 16.4. 此文件需要较新的浏览器。";
    return;
  }
  // A host speaks at the frame's load event, which may come before the page can hear it.
  /** @type {MessageEvent[]} */
  const early = [];
  onmessage = (event) => early.push(event);
  const [recording, modules, plotly] = await Promise.all(["recording", "modules", "plotly"].map(unpacked));
  const type = "text/javascript;charset=utf-8";
  Object.assign(window, { thalwegRecording: JSON.parse(recording) });
  document
    .querySelector('meta[name="plotly"]')
    ?.setAttribute("content", URL.createObjectURL(new Blob([plotly], { type })));
  document.head.append(Object.assign(document.createElement("script"), { textContent: modules }));
  onmessage = null;
  for (const event of early) dispatchEvent(event);
})();
