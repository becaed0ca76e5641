// Getting a link to a room: an address that other machines can open, and its QR code.

import { dialog, fill, h, setText } from "../dom.js";
import { LatestRequest } from "../state/latest-request.js";
import { t } from "../text.js";

/** @import { QrCode } from "../protocol" */

/** @param {{hostname: string}} address */
export function isLocal({ hostname }) {
  return /(^|\.)localhost$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[::1?\]$/.test(hostname);
}

/** Kept from one opening of the dialog to the next. */
let typedAddress = "";

/** The page's address as others reach it. A bare name or number keeps this page's port. @returns {URL | null} */
function roomAddress() {
  const whole = /^https?:\/\//i.test(typedAddress);
  const address = /\s/.test(typedAddress) ? null : URL.parse(whole ? typedAddress : `http://${typedAddress}`);
  if (!address || isLocal(address)) return null;
  if (!whole && !/:\d+(\/|$)/.test(typedAddress)) address.port = location.port;
  if (!address.pathname.endsWith("/")) address.pathname += "/";
  return address;
}

/** The same scene at the room's address, if one was given. @param {string} address */
export function forRoom(address) {
  return new URL(new URL(address).hash, roomAddress() ?? address).href;
}

/** How to serve a page that only this machine can open. @param {() => void} onChange */
export function servingHelp(onChange) {
  const field = h("input", { type: "text", value: typedAddress, placeholder: "192.168.1.20", spellcheck: "false" });
  const heading = h("h3");
  const entitle = () =>
    setText(heading, roomAddress() ? t("Serving the room") : t("Only this computer can open this link"));
  field.addEventListener("input", () => {
    typedAddress = field.value.trim();
    field.setAttribute("aria-invalid", String(typedAddress !== "" && !roomAddress()));
    entitle();
    onChange();
  });
  entitle();
  const command = ["thalweg serve", "--host 0.0.0.0", `--port ${location.port || 80}`];
  return h(
    "div",
    { class: "share-serving" },
    heading,
    h("p", {}, t("For others to reach it, Thalweg must be started like this:")),
    h("code", {}, ...command.flatMap((part) => [h("span", {}, part), " "])),
    h("label", {}, t("Then type this computer's address on the network, to get a QR code:"), field),
  );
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
