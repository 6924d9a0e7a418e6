// Paints a picture's marks on a canvas. app/viewer/wire.h describes the words that hold them.
import type { Picture } from "./messages.ts";

export interface Marks {
  words: ArrayBuffer;
  texts: string[];
}

/** In the order of resources::Font. The style sheet uses the same families. */
const faces = [
  ["Gridlens Text", "400"],
  ["Gridlens Text", "600"],
  ["Gridlens Code", "400"],
  ["Gridlens Code", "600"],
] as const;

/** The viewer measures text one glyph at a time, so no glyph may be kerned or replaced. */
export async function addFonts(files: ArrayBuffer[]): Promise<void> {
  const featureSettings = '"calt" 0, "liga" 0, "kern" 0';
  const loads = faces.map(([family, weight], i) =>
    new FontFace(family, files[i] ?? "", { weight, featureSettings }).load(),
  );
  // A browser may be set to refuse a page's fonts. Its own are then squeezed into the same widths.
  for (const load of await Promise.allSettled(loads)) {
    if (load.status === "fulfilled") document.fonts.add(load.value);
  }
}

class Reader {
  readonly #view: DataView;
  at: number;

  constructor(words: ArrayBuffer, from: number) {
    this.#view = new DataView(words);
    this.at = from;
  }
  word(): number {
    return this.#view.getUint32(4 * this.at++, true);
  }
  length(): number {
    return this.#view.getFloat32(4 * this.at++, true);
  }
  rect(): [left: number, top: number, right: number, bottom: number] {
    return [this.length(), this.length(), this.length(), this.length()];
  }
  /** Empty for no colour at all. */
  colour(): string {
    const rgba = this.#view.getUint32(4 * this.at++, false);
    return (rgba & 255) === 0 ? "" : `#${rgba.toString(16).padStart(8, "0")}`;
  }
}

function paintBatch(context: CanvasRenderingContext2D, reader: Reader, density: number): void {
  const [fill, stroke, radius, line, crisp] = [
    reader.colour(),
    reader.colour(),
    reader.length(),
    reader.length(),
    reader.word(),
  ];
  if (fill) context.fillStyle = fill;
  if (stroke) context.strokeStyle = stroke;
  context.lineWidth = line;
  const finish = () => {
    if (fill) context.fill();
    if (stroke) context.stroke();
  };
  const snapped = (length: number) => Math.round(length * density) / density;
  for (let count = reader.word(); count > 0; count--) {
    const rect = reader.rect();
    const [left, top, right, bottom] = rect;
    if (radius <= 0 && !stroke && (crisp || rect.every(Number.isInteger)) && right > left && bottom > top) {
      // Edges that were laid out on whole pixels stay sharp at any density.
      const [x, y] = [snapped(left), snapped(top)];
      context.fillRect(x, y, Math.max(snapped(right) - x, 1 / density), Math.max(snapped(bottom) - y, 1 / density));
    } else {
      // A path, because Firefox's fillRect() does not blend a rectangle that is thinner than a pixel.
      context.beginPath();
      context.roundRect(left, top, right - left, bottom - top, Math.max(radius, 0));
      finish();
    }
  }
  for (let count = reader.word(); count > 0; count--) {
    context.beginPath();
    for (let points = reader.word(); points > 0; points--) context.lineTo(reader.length(), reader.length());
    if (fill) context.closePath();
    finish();
  }
}

function paintPixels(context: CanvasRenderingContext2D, reader: Reader, words: ArrayBuffer): void {
  const [left, top, right, bottom] = reader.rect();
  const source = document.createElement("canvas");
  const [width, height] = [reader.word(), reader.word()];
  Object.assign(source, { width, height });
  const pixels = new Uint8ClampedArray(words, 4 * reader.at, 4 * width * height);
  source.getContext("2d")?.putImageData(new ImageData(pixels, width, height), 0, 0);
  reader.at += width * height;
  context.drawImage(source, left, top, right - left, bottom - top);
}

/** Gives the canvas the picture's size, with `density` pixels for each unit. */
export function paint(canvas: HTMLCanvasElement, picture: Picture, marks: Marks, density: number, paper = ""): void {
  const [width, height] = [Math.round(picture.width * density), Math.round(picture.height * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.style.width = `${width / density}px`;
  canvas.style.height = `${height / density}px`;
  const context = canvas.getContext("2d");
  if (!context) return;
  context.clearRect(0, 0, width, height);
  context.save();
  if (paper) {
    context.fillStyle = paper;
    context.fillRect(0, 0, width, height);
  }
  context.scale(density, density);
  context.lineJoin = "round";
  context.imageSmoothingEnabled = false;
  context.fontKerning = "none";
  context.textRendering = "geometricPrecision";
  context.letterSpacing = "0.001px"; // this turns ligatures off where a face's feature settings are ignored
  let font = "";
  for (const reader = new Reader(marks.words, picture.from); reader.at < picture.to; ) {
    switch (reader.word()) {
      case 0:
        paintBatch(context, reader, density);
        break;
      case 1: {
        const text = marks.texts[reader.word()] ?? "";
        const [family, weight] = faces[reader.word()] ?? faces[0];
        context.fillStyle = reader.colour() || "transparent";
        const wanted = `${weight} ${reader.length()}px "${family}", "Gridlens Text", sans-serif`;
        if (wanted !== font) context.font = font = wanted;
        context.fillText(text, reader.length(), reader.length(), reader.length() + 1);
        break;
      }
      case 2:
        paintPixels(context, reader, marks.words);
        break;
      case 3: {
        const [left, top, right, bottom] = reader.rect();
        context.save();
        context.beginPath();
        context.rect(left, top, Math.max(right - left, 0), Math.max(bottom - top, 0));
        context.clip();
        break;
      }
      default:
        context.restore();
        font = "";
    }
  }
  context.restore();
}
