// Who is signed in.

const ROLES = document.body.dataset.roles.split(" ");

export const user = {};

/** Decides only what is offered. The API decides what is allowed. */
export const may = (role) => ROLES.indexOf(user.role) >= ROLES.indexOf(role);
