// Building the page. Text only ever enters it as text nodes.

export const byId = id => document.getElementById(id);

/** `on…` attributes are listeners. Attributes and children that are null or false are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(child => child != null && child !== false));
  return element;
}

export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

let fading;

export function say(message, { stays = false } = {}) {
  byId("error").textContent = "";
  byId("status").textContent = message;
  clearTimeout(fading);
  if (!stays) fading = setTimeout(() => (byId("status").textContent = ""), 2500);
}

export function complain(message) {
  say("");
  byId("error").textContent = message.charAt(0).toUpperCase() + message.slice(1);
}
