/** @type {import("./panel.js").PanelKind} */
export const sweep = { tab: () => "", title: () => "", applies: () => false, create: () => ({ body: [], draw() {} }) };
