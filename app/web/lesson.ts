// The step's words, its question, and the way from step to step.
import { button, listView, make, setProse, setText, type View } from "./dom.ts";
import type { Link } from "./link.ts";
import type { Progress } from "./memory.ts";
import type { Prose, Steps } from "./messages.ts";
import { widgetList } from "./widgets.ts";

interface Chip {
  caption: string;
  state: "current" | "solved" | "seen" | "new";
}

export function lessonView(link: Link): View<[Steps, Progress]> {
  const count = make("span");
  const chips = listView(
    make("nav", { class: "chips", "aria-label": "Steps" }),
    (_: Chip, step) => `${step}`,
    (_, step) => {
      const element = button("", () => link.send({ name: "pin", value: step }));
      return {
        element,
        update({ caption, state }) {
          element.title = caption;
          element.className = state;
          element.ariaLabel = `Step ${step + 1}: ${caption}${state === "solved" || state === "seen" ? ` (${state})` : ""}`;
          element.ariaCurrent = state === "current" ? "step" : null;
        },
      };
    },
  );
  const place = make("div", { class: "place" }, count, chips.element);
  const headline = make("h2", { "aria-live": "polite" });
  const paragraphs = listView(
    make("div", { class: "prose" }),
    (_: Prose, index) => `${index}`,
    () => {
      const element = make("p");
      return { element, update: (prose) => void setProse(element, prose) };
    },
  );
  const task = widgetList(make("div", { class: "row task" }), link);
  const feedback = make("p", { class: "feedback", role: "status" });
  const way = widgetList(make("div", { class: "row way" }), link);
  const parts = [place, way.element, headline, paragraphs.element, task.element, feedback];
  const element = make("section", { class: "lesson", "aria-label": "Lesson" }, ...parts);
  return {
    element,
    update([steps, { seen, solved }]) {
      const hadFocus = element.contains(document.activeElement);
      const total = steps.captions.length;
      element.hidden = total === 0 && steps.headline.length + steps.paragraphs.length + steps.task.length === 0;
      place.hidden = total === 0;
      setText(count, steps.shown === null ? "Steps" : `Step ${steps.shown + 1} of ${total}`);
      const stateOf = (step: number) =>
        step === steps.shown ? "current" : solved.includes(step) ? "solved" : seen.includes(step) ? "seen" : "new";
      chips.update(steps.captions.map((caption, step) => ({ caption, state: stateOf(step) })));
      setProse(headline, steps.headline).hidden = steps.headline.length === 0;
      paragraphs.update(steps.paragraphs);
      task.update(steps.task);
      setProse(feedback, steps.feedback);
      way.update(steps.way);
      if (hadFocus && !element.contains(document.activeElement)) {
        const next =
          task.element.querySelector("input") ?? way.element.querySelector<HTMLElement>(":scope > :last-child");
        next?.focus({ preventScroll: true });
      }
    },
  };
}
