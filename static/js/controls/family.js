/** @type {import("./problem.js").Editor} */
export const family = {
  tab: () => "",
  first: () => ({ problem: {} }),
  create: () => ({ element: document.createElement("div"), refresh() {} }),
};
