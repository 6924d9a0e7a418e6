// The viewer's widgets as HTML controls.
import { button, listView, make, setProse, setText, type View } from "./dom.ts";
import type { Link } from "./link.ts";
import type { Group, Widget } from "./messages.ts";

type Maker = (first: Widget, link: Link) => View<Widget>;

/** Signs that a screen reader would not make sense of. */
const spoken: Record<string, string> = { "+": "Zoom in", "−": "Zoom out" };

const pushButton: Maker = ({ name, kind }, link) => {
  const element = button("", () => link.send({ name }));
  return {
    element,
    update(widget) {
      setText(element, widget.label);
      element.ariaLabel = spoken[widget.label] ?? null;
      element.ariaPressed = kind === "toggle" ? `${widget.value === 1}` : null;
      element.ariaDisabled = widget.disabled ? "true" : null;
      element.classList.toggle("strong", widget.strong);
    },
  };
};

const onOff: Maker = ({ name, label }, link) => {
  const input = make("input", { type: "checkbox", role: "switch" });
  input.onchange = () => link.replace({ name, value: input.checked ? 1 : 0 });
  return {
    element: make("label", {}, input, label),
    update(widget) {
      input.checked = widget.value === 1;
    },
  };
};

const choice: Maker = ({ name, label, choices }, link) => {
  const inputs = choices.map((_, value) => {
    const input = make("input", { type: "radio", name });
    input.onchange = () => link.replace({ name, value });
    return input;
  });
  const labels = inputs.map((input, i) => make("label", {}, input, make("span", {}, choices[i] ?? "")));
  const row = make("div", { role: "radiogroup", "aria-label": label }, ...labels);
  return {
    element: make("div", {}, make("span", { class: "label", "aria-hidden": "true" }, label), row),
    update(widget) {
      for (const [i, input] of inputs.entries()) input.checked = i === widget.value;
    },
  };
};

const list: Maker = ({ name, label, choices }, link) => {
  const select = make("select", { "aria-label": label }, ...choices.map((text) => make("option", {}, text)));
  select.onchange = () => link.replace({ name, value: select.selectedIndex });
  return {
    element: make("div", {}, make("span", { class: "label", "aria-hidden": "true" }, label), select),
    update(widget) {
      if (select.selectedIndex !== widget.value) select.selectedIndex = widget.value;
    },
  };
};

const track: Maker = ({ name, label }, link) => {
  const input = make("input", { type: "range", min: "0", "aria-label": label });
  let dragged = false;
  let latest = 0;
  input.oninput = () => link.replace({ name, value: input.valueAsNumber });
  input.onpointerdown = () => {
    dragged = true;
  };
  input.onpointerup =
    input.onpointercancel =
    input.onblur =
      () => {
        dragged = false;
        if (!link.awaits(name)) input.valueAsNumber = latest;
      };
  return {
    element: input,
    update(widget) {
      input.max = `${widget.notches}`;
      input.ariaValueText = widget.text;
      latest = widget.value;
      if (!dragged && !link.awaits(name)) input.valueAsNumber = latest;
    },
  };
};

/** A box whose text follows the viewer, except while the student is typing in it. */
function textBox(label: string, enter: (text: string) => void, entersOnLeaving: boolean) {
  const element = make("input", { type: "text", "aria-label": label, autocomplete: "off", autocapitalize: "off" });
  element.spellcheck = false;
  let typing = false;
  const submit = () => {
    typing = false;
    enter(element.value);
  };
  element.oninput = () => {
    typing = true;
  };
  element.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) submit();
  };
  element.onblur = () => {
    if (typing && entersOnLeaving) submit();
  };
  const show = (text: string) => {
    if (!typing && element.value !== text) element.value = text;
  };
  return { element, submit, show };
}

const arrowSteps: Record<string, number> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

const slider: Maker = (first, link) => {
  const { name, label, code } = first;
  const range = track(first, link);
  const box = textBox(`${label}, as a number`, (text) => link.replace({ name, text }), true);
  const element = make(
    "div",
    {},
    make(code ? "code" : "span", { "aria-hidden": "true" }, label),
    box.element,
    range.element,
  );
  // A notch of a wide range is many values or none, so the arrows go by one value instead.
  element.onkeydown = (event) => {
    const step = arrowSteps[event.key];
    if (!step || (event.target === box.element && /Left|Right/.test(event.key))) return;
    event.preventDefault();
    link.send({ name, by: [step, 0] });
  };
  return {
    element,
    update(widget) {
      range.update(widget);
      box.show(widget.text);
    },
  };
};

const entry: Maker = ({ name, label, text, choices, code }, link) => {
  const holdsValue = text !== "";
  const box = textBox(label, (typed) => link.send({ name, text: typed }), holdsValue);
  if (!holdsValue) box.element.placeholder = label;
  box.element.enterKeyHint = "go";
  const caption = holdsValue ? [make(code ? "code" : "span", { "aria-hidden": "true" }, label)] : [];
  return {
    element: make(
      "div",
      {},
      ...caption,
      box.element,
      ...choices.map((verb) => button(verb, box.submit, { class: "strong" })),
    ),
    update(widget) {
      if (holdsValue) box.show(widget.text);
    },
  };
};

const words: Maker = () => {
  const element = make("p");
  return { element, update: (widget) => void setProse(element, widget.prose) };
};

const count: Maker = ({ label }) => {
  const number = make("b");
  const element = make("p", {}, make("span", {}, label), " ", number);
  return {
    element,
    update(widget) {
      setText(number, widget.text);
      element.classList.toggle("bad", widget.strong);
    },
  };
};

const makers: Record<Widget["kind"], Maker> = {
  button: pushButton,
  toggle: pushButton,
  switch: onOff,
  choice,
  list,
  slider,
  track,
  entry,
  words,
  count,
};

export function widgetList(element: HTMLElement, link: Link): View<Widget[]> {
  const keyOf = (widget: Widget) =>
    JSON.stringify([widget.kind, widget.name, widget.choices, makers[widget.kind] === pushButton || widget.label]);
  return listView(element, keyOf, (first: Widget) => {
    const view = makers[first.kind](first, link);
    view.element.classList.add(first.kind);
    view.element.dataset.name = first.name;
    return {
      element: view.element,
      update(widget) {
        view.element.title = widget.tip;
        // A choice that the student has changed again must not jump back. A slider's number follows its picture.
        if (!link.awaits(widget.name) || !["switch", "choice", "list"].includes(widget.kind)) view.update(widget);
      },
    };
  });
}

export function groupList(element: HTMLElement, link: Link): View<Group[]> {
  return listView(
    element,
    (group: Group) => group.title,
    ({ title }) => {
      const widgets = widgetList(make("div"), link);
      const section = make("div", { class: "group" }, ...(title ? [make("h2", {}, title)] : []), widgets.element);
      return {
        element: section,
        update(group) {
          section.classList.toggle("self-titled", group.widgets[0]?.label === title);
          widgets.update(group.widgets);
        },
      };
    },
  );
}
