/** @returns {HTMLElement[]} */
export const exportButtons = () => [];
