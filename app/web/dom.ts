// Making elements. Text always goes in as text, never as markup.
import type { Prose } from "./messages.ts";

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function button(label: string, action: () => void, attributes: Record<string, string> = {}): HTMLButtonElement {
  const element = make("button", { type: "button", ...attributes }, label);
  element.onclick = action;
  return element;
}

/** Leaves the element alone if it has the text, so that a screen reader does not say it again. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

const shownProse = new WeakMap<HTMLElement, string>();

/** A glossary term becomes a button, whose data-term is its number. */
export function setProse<E extends HTMLElement>(element: E, prose: Prose): E {
  const key = JSON.stringify(prose);
  if (shownProse.get(element) === key) return element;
  shownProse.set(element, key);
  element.replaceChildren(
    ...prose.map((span) => {
      const part = make(span.code ? "code" : "span", span.bold ? { class: "bold" } : {}, span.text);
      part.style.color = span.colour;
      if (span.code && span.text.length <= 24) part.style.whiteSpace = "nowrap";
      return span.term === null
        ? part
        : make("button", { type: "button", class: "term", "data-term": `${span.term}` }, part);
    }),
  );
  return element;
}

export interface View<Item> {
  element: HTMLElement;
  update(item: Item): void;
}

/** An element with a child for each item. A child lasts as long as its key, so it keeps the focus and the pointer. */
export function listView<Item>(
  element: HTMLElement,
  keyOf: (item: Item, index: number) => string,
  create: (item: Item, index: number) => View<Item>,
): View<Item[]> {
  let views = new Map<string, View<Item>>();
  return {
    element,
    update(items) {
      const next = new Map<string, View<Item>>();
      for (const [index, item] of items.entries()) {
        const key = keyOf(item, index);
        const view = views.get(key) ?? create(item, index);
        view.update(item);
        next.set(key, view);
      }
      for (const [key, view] of views) if (!next.has(key)) view.element.remove();
      views = next;
      for (const [index, view] of [...views.values()].entries()) {
        const there = element.children[index] ?? null;
        if (there !== view.element) element.insertBefore(view.element, there);
      }
    },
  };
}
