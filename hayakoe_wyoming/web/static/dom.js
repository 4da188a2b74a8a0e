import { t } from "./language.js";

export const $ = (selector) => document.querySelector(selector);

/** h("p.problem", {title: "…"}, …). Strings become text, never markup; falsy children are dropped. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Replaces the children, and keeps the keyboard's focus on the button of the same name. */
export function fill(container, children) {
  const focused = container.contains(document.activeElement) && document.activeElement.name;
  container.replaceChildren(...children);
  if (!focused) return;
  [...container.querySelectorAll("button")].find(({ name }) => name === focused)?.focus();
}

/** As `fill`, for what is polled: leaves a click or a selection be if nothing has changed. */
export function update(container, children) {
  const isSame = (child, index) => child.isEqualNode(container.children[index]);
  if (children.length !== container.children.length || !children.every(isSame)) {
    fill(container, children);
  }
}

export function button(key, name, action) {
  return h("button.quiet", { name, onclick: handler(action) }, t(key));
}

/** Tells of something in the open dialog, or else on the page. With no text, clears it. */
export function notify(...texts) {
  const notice = $("dialog[open] .notice") ?? $("main .notice");
  notice.classList.remove("problem");
  notice.replaceChildren(...texts.map((text) => h("span", {}, text)));
  return notice;
}

export function report(error) {
  if (error.name !== "AbortError") notify(error.message).classList.add("problem");
}

/** An event handler that clears the last notice, and shows its own failure. */
export function handler(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    notify();
    try {
      await action(event);
    } catch (error) {
      report(error);
    }
  };
}

export function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const megabytes = (bytes) => `${Math.round(bytes / 2 ** 20).toLocaleString()} MB`;
