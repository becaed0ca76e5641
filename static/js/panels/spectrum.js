/** @type {import("./panel.js").PanelKind} */
export const spectrum = {
  tab: () => "",
  title: () => "",
  applies: () => false,
  create: () => ({ body: [], draw() {} }),
};
