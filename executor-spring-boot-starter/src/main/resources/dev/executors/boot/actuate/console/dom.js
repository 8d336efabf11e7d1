// All data enters the page through these, as text. The page's policy forbids anything that parses HTML.

/** Attributes that follow what the user does, and not the data. */
const OWN_STATE = ['open', 'data-note'];

export const byId = id => document.getElementById(id);

const present = children => children.flat(Infinity).filter(child => child != null && child !== false);

/** An element, from "tag.class.class" and its children. Strings become text; null, false and undefined are left out. */
export function el(description, ...children) {
  const [tag, ...classes] = description.split('.');
  const element = document.createElement(tag);
  if (classes.some(Boolean)) element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  return element;
}

/**
 * Sets properties. Among its siblings, an element's `key` tells `fill` which element it was last time. `fill` leaves the children
 * of one that `isOpaque` to whoever made them.
 */
export const set = Object.assign;

export const button = (label, onclick) => set(el('button', label), {type: 'button', onclick});

export const bar = share => set(el('progress'), {value: Math.min(1, share), ariaHidden: 'true'});

/** Gives an element these children. It changes only what differs, so focus, selection and unfolded parts survive. */
export function fill(element, ...children) {
  const focused = document.activeElement;
  merge(element, present(children).map(child => child instanceof Node ? child : new Text(child)));
  // Moving an element takes its focus away.
  if (document.activeElement !== focused) focused?.focus({preventScroll: true});
}

function merge(parent, wanted) {
  const spare = [...parent.childNodes];
  const children = wanted.map(node => {
    const at = spare.findIndex(old => old.nodeName === node.nodeName && old.key === node.key);
    return at < 0 ? node : update(spare.splice(at, 1)[0], node);
  });
  spare.forEach(old => old.remove());
  children.forEach((child, at) => {
    if (parent.childNodes[at] !== child) parent.insertBefore(child, parent.childNodes[at] ?? null);
  });
}

function update(old, node) {
  if (old instanceof Text) {
    if (old.data !== node.data) old.data = node.data;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
    const value = node.getAttribute(name);
    if (OWN_STATE.includes(name) || value === old.getAttribute(name)) continue;
    if (value == null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  old.onclick = node.onclick;
  if (!node.isOpaque) merge(old, [...node.childNodes]);
  return old;
}
