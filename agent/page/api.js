// Requests to the server, and the small helpers that every part of the page uses.

/** @param {string} id */
export const $ = (id) => document.getElementById(id);

/** element makes a node. Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(label, className, onClick) {
  const node = element("button", className, label);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

/** A RequestError's status is 0 if the server could not be reached. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A header holds bytes, so a token goes as its UTF-8. */
function authorization() {
  const token = sessionStorage.getItem("token");
  return token ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` } : {};
}

/** request throws a RequestError for anything but success. */
export async function request(method, path, { body, headers } = {}) {
  const options = { method, body: JSON.stringify(body), headers: { ...headers, ...authorization() }, signal: AbortSignal.timeout(60_000) };
  const response = await fetch(`v1/${path}`, options).catch(() => {
    throw new RequestError(0, "The server cannot be reached.");
  });
  if (response.ok) return response;
  // A proxy's error is a page, of which only the status means anything here.
  const { error } = await response.json().catch(() => ({}));
  throw new RequestError(response.status, typeof error === "string" ? error : `The server, or a proxy before it, answered ${response.status}.`);
}

export const json = async (...args) => (await request(...args)).json();

export const pathOf = (conversation) => `conversations/${encodeURIComponent(conversation)}`;
