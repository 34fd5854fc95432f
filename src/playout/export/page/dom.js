// Builds elements. Text only ever becomes text nodes, so nothing from a game is read as markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
export function find(selector, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return element;
}

/** @type {(selector: string, within?: ParentNode) => HTMLInputElement} */
export const findInput = (selector, within) => /** @type {HTMLInputElement} */ (find(selector, within));

/**
 * Makes an element's content equal to `children`, keeping the elements that are there. Frames arrive many
 * times a second, and replacing elements would lose clicks, focus and scrolling.
 * @param {Element} target
 * @param {Child[]} children
 */
export function update(target, ...children) {
  const wanted = children
    .filter((child) => child !== null && child !== false)
    .map((child) => (typeof child === "string" ? new Text(child) : child));
  wanted.forEach((fresh, index) => {
    const old = target.childNodes[index];
    if (!old) target.append(fresh);
    else if (old.nodeName !== fresh.nodeName) old.replaceWith(fresh);
    else if (old instanceof Element && fresh instanceof Element) updateElement(old, fresh);
    else if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  });
  while (target.childNodes.length > wanted.length) target.lastChild?.remove();
}

/** @type {(old: Element, fresh: Element) => void} */
function updateElement(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The page's security policy allows styles from scripts, but not as attributes.
    if (name === "style" && old instanceof HTMLElement) old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  update(old, ...fresh.childNodes);
}

/** @type {(element: HTMLElement, style: string) => HTMLElement} */
export function styled(element, style) {
  element.style.cssText = style;
  return element;
}

/**
 * Calls `action` with the number in the `data-` attribute of whatever is clicked inside `container`.
 * @type {(container: HTMLElement, name: string, action: (value: number) => void) => void}
 */
export function onPress(container, name, action) {
  container.addEventListener("click", ({ target }) => {
    const value = target instanceof Element && target.closest(`[data-${name}]`)?.getAttribute(`data-${name}`);
    if (value) action(Number(value));
  });
}

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
