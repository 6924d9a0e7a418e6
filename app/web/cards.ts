// The cards beside the picture. Each is painted, and has its words as text for a screen reader.
import { listView, make, setText, type View } from "./dom.ts";
import type { Link } from "./link.ts";
import type { Card } from "./messages.ts";
import { type Marks, paint } from "./paint.ts";
import { pointIn } from "./stage.ts";

export function cardList(element: HTMLElement, link: Link, marks: () => Marks): View<Card[]> {
  return listView(
    element,
    (card: Card) => card.name,
    ({ name, isButton, tip }) => {
      const heading = make("h2");
      const canvas = make("canvas", { "aria-hidden": "true" });
      const words = make("span", { class: "spoken" });
      const body = make(isButton ? "button" : "div", { class: "card" }, canvas, words);
      if (tip) body.onclick = (event) => link.send({ name, at: pointIn(canvas, event) });
      return {
        element: make("section", { "data-name": name }, heading, body),
        update(card) {
          setText(heading, card.heading);
          setText(words, card.picture.description);
          heading.hidden = card.heading === "";
          if (card.tip) body.title = card.tip;
          paint(canvas, card.picture, marks(), devicePixelRatio);
        },
      };
    },
  );
}
