/** @type {import("./problem.js").Editor} */
export const fit = {
  tab: () => "",
  first: () => ({ problem: {} }),
  create: () => ({ element: document.createElement("div"), refresh() {} }),
};
