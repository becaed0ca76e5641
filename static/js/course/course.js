/** @returns {HTMLElement[]} */
export const courseButtons = () => [];
export function startCourse() {}
