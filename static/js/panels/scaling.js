/** @type {import("./panel.js").PanelKind} */
export const scaling = {
  tab: () => "",
  title: () => "",
  applies: () => false,
  create: () => ({ body: [], draw() {} }),
};
