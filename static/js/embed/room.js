// Getting a link to a room: an address that other machines can open, and its QR code.

import { dialog, fill, h, setText } from "../dom.js";
import { LatestRequest, isOffline, watchConnection } from "../state/latest-request.js";
import { t } from "../text.js";

/** @import { QrCode } from "../protocol" */

/** @param {{hostname: string}} address */
export function isLocal({ hostname }) {
  return /(^|\.)localhost$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[::1?\]$/.test(hostname);
}

/** Kept from one opening of the dialog to the next. */
let typedAddress = "";

const ADDRESS = /^(https?:\/\/)?([\p{L}\d._-]+|\[[\da-f:]+\])(:\d+)?((?:\/[\p{L}\d._~%-]*)*)(?:#.*)?$/iu;

/** The page's address as others reach it. A bare name or number keeps this page's port and path. @returns {URL | null} */
function roomAddress() {
  const [, scheme, host, port, path] = typedAddress.match(ADDRESS) ?? [];
  if (!host) return null;
  try {
    const address = new URL(`${scheme ?? "http://"}${host}${port ?? (scheme ? "" : `:${location.port}`)}${path}`);
    if (!scheme && !path) address.pathname = location.pathname;
    else if (!/(\/|\.html)$/.test(path)) address.pathname = `${path}/`;
    // Browsers make some address of any numbers: 192.168.1 becomes 192.168.0.1, and 010 becomes 8.
    const guessed = /^[\d.]+$/.test(address.hostname) && address.hostname !== host;
    return guessed || isLocal(address) ? null : address;
  } catch {
    return null;
  }
}

/** The same scene at the room's address, if one was given. @param {string} address */
export function forRoom(address) {
  return new URL(new URL(address).hash, roomAddress() ?? address).href;
}

/** How to serve a page that only this machine can open. @param {() => void} onChange @param {AbortSignal} signal */
export function servingHelp(onChange, signal) {
  const field = h("input", { type: "text", value: typedAddress, placeholder: "192.168.1.20", spellcheck: "false" });
  const [heading, fault] = [h("h3"), h("p", { class: "share-fault" })];
  const command = ["thalweg serve", "--host 0.0.0.0", `--port ${location.port || 80}`];
  const restart = h(
    "div",
    {},
    h("p", {}, t("For others to reach it, Thalweg must be started like this:")),
    h("code", {}, ...command.flatMap((part) => [h("span", {}, part), " "])),
  );
  /** "loopback" or "network", or null where no Thalweg server has said. @type {string | null} */
  let listens = null;

  function show() {
    const address = roomAddress();
    const wrong = typedAddress !== "" && !address;
    restart.hidden = listens !== "loopback";
    field.setAttribute("aria-invalid", String(wrong));
    setText(fault, wrong ? t("Type a name, or four numbers such as 192.168.1.20, that others can reach.") : "");
    if (!address) setText(heading, t("Only this computer can open this link"));
    else if (listens === "loopback") setText(heading, t("Thalweg listens only to this computer so far"));
    else setText(heading, listens ? t("Serving the room") : t("A link for the room"));
  }

  /** Again after each reconnection, since the advice is to restart the server. */
  async function askServer() {
    const page = isOffline() ? null : await fetch(location.pathname, { cache: "no-cache", signal }).catch(() => null);
    // The command stays in view while the server is stopped to be started with it.
    if (page || listens !== "loopback") listens = page?.headers.get("Thalweg-Listens") ?? null;
    show();
  }

  field.addEventListener("input", () => {
    typedAddress = field.value.trim();
    show();
    onChange();
  });
  watchConnection(askServer, signal);
  askServer();
  show();
  const label = h("label", {}, t("Type this computer's address on the network, to get a QR code:"), field);
  return h("div", { class: "share-serving" }, heading, restart, label, fault);
}

/** @param {string} image */
const picture = (image) => h("img", { src: image, alt: t("QR code of the link") });

/** @param {string} image */
function showToRoom(image) {
  const large = dialog(t("Scan to open this scene"), picture(image));
  large.classList.add("share-large");
  large.addEventListener("close", () => large.remove());
  large.showModal();
}

/** @param {AbortSignal} signal */
export function qrCode(signal) {
  const [holder, note] = [h("div"), h("p")];
  const element = h("div", { class: "share-qr", "data-testid": "qr" }, holder, note);
  const request = new LatestRequest("qr", (reply) => reply.type === "qr" && draw(reply), signal);

  /** @param {QrCode} code */
  function draw({ image, dense }) {
    element.hidden = false;
    const label = t("Show the QR code to the room");
    fill(
      holder,
      image && h("button", { type: "button", title: label, onclick: () => showToRoom(image) }, picture(image)),
    );
    if (!image) setText(note, t("This link is too long for a QR code. Post it on the course page instead."));
    else if (dense)
      setText(note, t("A long link makes a fine code that the back rows may miss. Click it to enlarge it."));
    else setText(note, t("Click the code to fill the screen with it."));
  }

  /** @param {string | null} address */
  function show(address) {
    if (address && !isLocal(new URL(address))) return request.want([address], { address });
    request.forget();
    element.hidden = true;
  }

  return { element, show };
}
