/** @type {import("./panel.js").PanelKind} */
export const data = { tab: () => "", title: () => "", applies: () => false, create: () => ({ body: [], draw() {} }) };
