// The HTTP API.

import { user } from "./user.js";

export class Problem extends Error {
  constructor(status, { code, detail } = {}) {
    super(detail ?? `The server answered with status ${status}. Try again in a moment.`);
    Object.assign(this, { status, code });
  }
}

const unreachable = () =>
  new Problem(0, { detail: "The server cannot be reached. Check the connection and try again." });

/** An address with a query. Empty values are left out. */
export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

async function answer(response, accepted = []) {
  const isJson = response.headers.get("content-type")?.includes("json");
  const body = response.status === 204 ? null : await (isJson ? response.json() : response.text());
  if (response.ok || (isJson && accepted.includes(response.status))) return body;
  // The session has ended. Starting afresh clears the screen, and comes back here after the sign-in.
  if (response.status === 401 && user.userId) location.reload();
  throw new Problem(response.status, isJson ? body : {});
}

async function request(method, path, body, accepted) {
  const json = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, { method, ...json }).catch(() => Promise.reject(unreachable()));
  return answer(response, accepted);
}

export const get = (path, query, accepted) => request("GET", url(path, query), null, accepted);
export const post = (path, body) => request("POST", path, body);
export const put = (path, body) => request("PUT", path, body);
export const patch = (path, body) => request("PATCH", path, body);
export const remove = (path, query) => request("DELETE", url(path, query));

/** Every item of a list that is known to be short. */
export async function getAll(path, query) {
  const items = [];
  let cursor;
  do {
    const listing = await get(path, { ...query, limit: 500, cursor });
    items.push(...listing.items);
    cursor = listing.next;
  } while (cursor);
  return items;
}

/** Sends files, through XMLHttpRequest because fetch reports no progress. `known` says the bytes were there already. */
export function sendFiles(path, files, fields, onProgress) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  for (const file of files) form.append("file", file, file.name);
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", path);
    sending.responseType = "json";
    sending.setRequestHeader("Prefer", "respond-async");
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onerror = () => reject(unreachable());
    sending.onload = () =>
      sending.status < 300
        ? resolve({ ...sending.response, known: sending.status === 200 })
        : reject(new Problem(sending.status, sending.response ?? {}));
    sending.send(form);
  });
}

/** For `.catch`: what is not there is null. */
export function orMissing(error) {
  if (error.status === 404) return null;
  throw error;
}
