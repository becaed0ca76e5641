// Keeps one whole build of a site for use offline. It leaves every other file in the site's folder alone.

(() => {
  const scope = /** @type {any} */ (self);
  /** exports/site/files.py writes it above this script. @type {{build: string, sizes: Record<string, number>}} */
  const { build, sizes } = scope.SITE;
  // A network that neither answers nor fails is common in a lecture hall.
  const PATIENCE_MS = 2500;
  const home = scope.registration.scope;
  const prefix = `thalweg ${home} `;
  const pages = [home, `${home}index.html`];

  /** All or nothing, so the copy that is kept is never part of one build and part of another. */
  async function keep() {
    const page = await fetch(pages[1], { cache: "no-cache" });
    const text = await page.text();
    if (!text.includes(build)) throw new Error("The host has another build's page.");
    const cache = await caches.open(prefix + build);
    const keepFile = async (/** @type {string} */ path) => {
      const response = (await caches.match(path)) ?? (await fetch(path, { cache: "force-cache" }));
      // An upload may be under way.
      if (!response.ok || (await response.clone().blob()).size !== sizes[path])
        throw new Error(`${path} is not whole.`);
      await cache.put(path, response);
    };
    await Promise.all(Object.keys(sizes).map(keepFile));
    await cache.put(home, new Response(text, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
    await scope.skipWaiting();
  }

  async function dropOlder() {
    for (const name of await caches.keys())
      if (name.startsWith(prefix) && name !== prefix + build) await caches.delete(name);
    await scope.clients.claim();
  }

  /** The host's if it answers, so that an update shows on the next visit. @param {Request} request */
  async function page(request) {
    const kept = await caches.match(home, { cacheName: prefix + build });
    const signal = kept && AbortSignal.timeout(PATIENCE_MS);
    try {
      const response = await fetch(request, { cache: "no-cache", signal });
      // Read whole, since the time limit holds for the body too.
      if (response.ok) return new Response(await response.blob(), response);
      return response.status >= 500 ? (kept ?? response) : response;
    } catch {
      return kept ?? Response.error();
    }
  }

  scope.oninstall = (/** @type {any} */ event) => event.waitUntil(keep());
  scope.onactivate = (/** @type {any} */ event) => event.waitUntil(dropOlder());
  scope.onfetch = (/** @type {any} */ event) => {
    const { request } = event;
    const address = request.url.split(/[?#]/)[0];
    if (pages.includes(address)) event.respondWith(page(request));
    else if (address.startsWith(`${home}thalweg-files/`))
      event.respondWith(caches.match(address).then((kept) => kept ?? fetch(request)));
  };
})();
