// Loads plotly.js, and is the one place that reads its insides.

/** @import { Box, Window } from "./geometry.js" */
/** The element that Plotly has drawn in. Plotly ships no types. @typedef {HTMLElement & Record<string, any>} Graph */

export const CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  showTips: false,
  showAxisDragHandles: false,
  doubleClick: false,
};

/** @type {(plotly: any) => void} */
let arrive = () => {};

/** Settles once `loadPlotly` has been called and the script has run. @type {Promise<any>} */
export const plotlyReady = new Promise((resolve) => (arrive = resolve));

let address = async () => document.querySelector('meta[name="plotly"]')?.getAttribute("content") ?? "";

/** For a page that has to unpack it first. @param {() => Promise<Blob>} script */
export function takePlotlyFrom(script) {
  address = async () => URL.createObjectURL(new Blob([await script()], { type: "text/javascript;charset=utf-8" }));
}

/** It takes most of a second, during which nothing else can be drawn, so the first picture goes first. */
export async function loadPlotly() {
  const script = document.createElement("script");
  script.src = await address().catch(() => "");
  script.onload = () => arrive(/** @type {any} */ (window).Plotly);
  script.onerror = () => setTimeout(loadPlotly, 2000);
  document.head.append(script);
}

/** What the axes show and where, also in the middle of a pan. @param {Graph} graph @returns {{window: Window, box: Box}} */
export function axesOf(graph) {
  const { xaxis: x, yaxis: y } = graph._fullLayout;
  return {
    window: [...x.range, ...y.range],
    box: { left: x._offset, right: x._offset + x._length, top: y._offset, bottom: y._offset + y._length },
  };
}

/** One of Plotly's SVG layers, without what is there only for the pointer. @param {SVGElement} layer */
export function inkOf(layer) {
  const copy = /** @type {SVGElement} */ (layer.cloneNode(true));
  for (const part of copy.querySelectorAll(".draglayer, .hoverlayer, .zoomlayer")) part.remove();
  for (const line of copy.querySelectorAll("path"))
    if (parseFloat(line.style.strokeWidth) === 0 && line.style.fill === "none") line.remove();
  for (const group of [...copy.querySelectorAll("g")].reverse()) if (!group.firstChild) group.remove();
  return copy;
}

/** Plotly reads markup in every label, so text from elsewhere is escaped first. @param {string} text */
export function plain(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\n", "<br>");
}
