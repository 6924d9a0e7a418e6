// What the front end and the viewer in the Worker say to each other. app/viewer/messages.h explains each field.

export type Point = [x: number, y: number];
export type ThemeName = "light" | "dark" | "contrast";

export interface Screen {
  stageWidth: number;
  stageHeight: number;
  cardWidth: number;
  density: number;
  theme: ThemeName;
  colourBlind: boolean;
}

export interface Command {
  name: string;
  text?: string;
  value?: number;
  at?: Point;
  by?: Point;
}

export interface Request {
  screen: Screen;
  commands: Command[];
  time: number;
  random: number;
  held: boolean;
}

export interface Span {
  text: string;
  code: boolean;
  bold: boolean;
  colour: string;
  term: number | null;
}
export type Prose = Span[];

export interface Widget {
  kind: "button" | "toggle" | "switch" | "choice" | "list" | "slider" | "track" | "entry" | "words" | "count";
  name: string;
  label: string;
  tip: string;
  text: string;
  choices: string[];
  value: number;
  notches: number;
  prose: Prose;
  strong: boolean;
  code: boolean;
  disabled: boolean;
}

export interface Group {
  title: string;
  widgets: Widget[];
}

export interface Picture {
  width: number;
  height: number;
  description: string;
  /** The picture's marks are these words of the reply's. */
  from: number;
  to: number;
}

export interface Stage {
  picture: Picture;
  isPair: boolean;
  zooms: boolean;
  zoomed: boolean;
  clickable: boolean;
  tip: string;
}

export interface Card {
  name: string;
  heading: string;
  tip: string;
  isButton: boolean;
  picture: Picture;
}

export interface Steps {
  shown: number | null;
  captions: string[];
  headline: Prose;
  paragraphs: Prose[];
  feedback: Prose;
  solved: boolean;
  task: Widget[];
  way: Widget[];
}

export interface Reply {
  scene: number;
  address: string;
  theme: Record<string, string>;
  steps: Steps;
  view: Widget;
  settings: Group[];
  tools: Widget[];
  timeline: Widget[];
  stage: Stage;
  cards: Card[];
  verdict: Prose;
  problem: string;
  notice: string;
  wakeIn: number | null;
  texts: string[];
}

export interface Catalogue {
  title: string;
  id: string;
  scenes: { id: string; title: string; topic: string; summary: string }[];
  glossary: { name: string; also: string[]; lesson: string; means: Prose }[];
  keys: { names: string[]; label: string; purpose: string }[];
}

export type ToWorker =
  | { kind: "start"; wasm: Uint8Array<ArrayBuffer>; bundle: Uint8Array<ArrayBuffer> }
  | { kind: "request"; request: Request };

export type FromWorker =
  | { kind: "started"; catalogue: Catalogue; fonts: ArrayBuffer[] }
  | { kind: "progress"; done: number }
  | { kind: "reply"; reply: Reply; marks: ArrayBuffer }
  | { kind: "failure"; text: string };
