/** @type {import("./panel.js").PanelKind} */
export const basins = { tab: () => "", title: () => "", applies: () => false, create: () => ({ body: [], draw() {} }) };
