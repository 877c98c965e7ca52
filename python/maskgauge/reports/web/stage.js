// Drawing a frame's masks over its picture.

const FOUND = 1, MISSED = 2, ADDED = 4, IGNORED = 8, EDGE = 16;
// A weight's step is kept in the bits above those.
const WEIGHT_SHIFT = 5, WEIGHT_STEPS = 7;

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const mixed = (first, second, share) => first.map((x, at) => x + share * (second[at] - x));
const packed = (rgb, cover) => new Uint32Array(new Uint8ClampedArray([...rgb, 255 * cover]).buffer)[0];

function errorColours(colours, overPicture) {
  const [faint, strong] = overPicture ? [0.4, 0.85] : [1, 1];
  const ramp = (ends, share) => packed(mixed(...ends.map(channels), share), strong);
  return Uint32Array.from({ length: 256 }, (_, kind) => {
    const weight = kind >> WEIGHT_SHIFT, share = weight ? (weight - 1) / (WEIGHT_STEPS - 1) : 0.7;
    if (kind & IGNORED) return packed(channels(colours.ignored), overPicture ? 0.55 : 1);
    if (kind & MISSED && kind & ADDED) return packed(channels(colours.confused), strong);
    if (kind & MISSED) return ramp(colours.missed, share);
    if (kind & ADDED) return ramp(colours.added, share);
    if (kind & FOUND && kind & EDGE) return packed(channels(colours.edge), strong);
    return kind & FOUND ? packed(channels(colours.found), faint) : 0;
  });
}

/** Darker than mid-grey is missed, and lighter added. The noise of JPEG is not drawn. */
function differenceColours(colours) {
  return Uint32Array.from({ length: 256 }, (_, level) => {
    const share = Math.min(1, Math.abs(level - 128) / 127);
    const ends = (level < 128 ? colours.missed : colours.added).map(channels);
    return share < 0.03 ? 0 : packed(mixed(...ends, share), Math.min(1, 0.4 + 3 * share));
  });
}

/** Hues a golden angle apart keep neighbouring labels distinct. */
function labelColour(label, cover) {
  const hue = (((label * 137.508) % 360) + 360) % 360;
  const channel = (offset) => 140 + 100 * Math.cos(((hue - offset) * Math.PI) / 180);
  return packed([0, 120, 240].map(channel), cover);
}

function forEachRun(runs, visit) {
  for (let at = 0; at < (runs?.length ?? 0); at += 2) visit(runs[at], runs[at + 1]);
}

/** A canvas that shows part of one frame. */
class Stage {
  #overlay = document.createElement("canvas");
  #picture = null;
  #paled = false;

  constructor(canvas, colours) {
    this.canvas = canvas;
    this.errorColours = [errorColours(colours, false), errorColours(colours, true)];
    this.differenceColours = differenceColours(colours);
  }

  /** `show` is "errors", "reference", "prediction" or "picture". `only` is a label, or null. */
  paint([width, height], layers, picture, show = "errors", only = null) {
    if (this.#overlay.width !== width || this.#overlay.height !== height || !this.image) {
      Object.assign(this.#overlay, { width, height });
      this.image = new ImageData(width, height);
      this.kinds = new Uint8Array(width * height);
      this.owners = new Uint16Array(width * height);
    }
    const context = this.#overlay.getContext("2d", { willReadFrequently: true });
    const pixels = new Uint32Array(this.image.data.buffer);
    const shown = (objects) => [...objects].filter(([label]) => only === null || label === only);
    if (show === "errors") {
      this.#classify(width, layers, new Map(shown(layers.reference)), new Map(shown(layers.prediction)));
      const colours = this.errorColours[picture ? 1 : 0], kinds = this.kinds;
      if (layers.difference) {
        context.drawImage(layers.difference, 0, 0, width, height);
        const levels = context.getImageData(0, 0, width, height).data;
        for (let at = 0; at < pixels.length; at++) {
          pixels[at] = this.differenceColours[levels[4 * at]] || colours[kinds[at] & FOUND];
        }
      } else {
        for (let at = 0; at < pixels.length; at++) pixels[at] = colours[kinds[at]];
      }
    } else {
      pixels.fill(0);
      for (const [label, runs] of shown(layers[show] ?? [])) {
        const colour = labelColour(label, picture ? 0.55 : 1);
        forEachRun(runs, (begin, end) => pixels.fill(colour, begin, end));
      }
    }
    context.putImageData(this.image, 0, 0);
    this.#picture = picture;
    this.#paled = show === "errors";
  }

  /** Objects are compared one at a time, since they may overlap. */
  #classify(width, layers, reference, prediction) {
    const { kinds, owners } = this;
    const mark = (kind) => (begin, end) => {
      for (let at = begin; at < end; at++) kinds[at] |= kind;
    };
    kinds.fill(0);
    owners.fill(0);
    let turn = 0;
    for (const label of new Set([...reference.keys(), ...prediction.keys()])) {
      // A reference pixel holds `own`, and then `met` once the prediction has it too.
      const own = 2 * (1 + (turn++ % 32767)), met = own + 1;
      forEachRun(reference.get(label), (begin, end) => owners.fill(own, begin, end));
      forEachRun(prediction.get(label), (begin, end) => {
        for (let at = begin; at < end; at++) {
          if (owners[at] === own) owners[at] = met;
          else kinds[at] |= ADDED;
        }
      });
      forEachRun(reference.get(label), (begin, end) => {
        for (let at = begin; at < end; at++) kinds[at] |= owners[at] === met ? FOUND : MISSED;
      });
    }
    if (reference.size > 1) this.#markEdges(width);
    for (const runs of layers.ignored.values()) forEachRun(runs, mark(IGNORED));
    for (const [step, runs] of layers.weights ?? []) forEachRun(runs, mark(step << WEIGHT_SHIFT));
  }

  /** Where two objects of the reference touch, which would else look like one. */
  #markEdges(width) {
    const { kinds, owners } = this;
    for (let at = width; at < owners.length; at++) {
      const own = owners[at] >> 1, left = owners[at - 1] >> 1, above = owners[at - width] >> 1;
      if (own && ((above && above !== own) || (left && left !== own && at % width))) kinds[at] |= EDGE;
    }
  }

  /** Shows the window at (`left`, `top`) that is `side` wide and high, all as shares of the frame. */
  draw({ left, top, side }, lines = []) {
    const { canvas } = this, overlay = this.#overlay;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((x) => Math.round(x * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    const place = [(-left * width) / side, (-top * height) / side, width / side, height / side];
    context.fillStyle = "#fff";
    context.fillRect(0, 0, width, height);
    context.imageSmoothingEnabled = true;
    if (this.#picture) context.drawImage(this.#picture, ...place);
    if (this.#picture && this.#paled) {
      // Colour is left to the errors: a blue coat must not look like added pixels.
      Object.assign(context, { globalCompositeOperation: "saturation", fillStyle: "#888888d0" });
      context.fillRect(0, 0, width, height);
      context.globalCompositeOperation = "source-over";
    }
    context.imageSmoothingEnabled = place[2] < 2 * overlay.width;
    context.drawImage(overlay, ...place);
    context.beginPath();
    for (const line of lines) {
      for (let at = 0; at < line.length; at += 2) {
        const x = place[0] + (line[at] * place[2]) / overlay.width;
        const y = place[1] + (line[at + 1] * place[3]) / overlay.height;
        at ? context.lineTo(x, y) : context.moveTo(x, y);
      }
    }
    context.lineWidth = 0.6 * devicePixelRatio;
    context.stroke();
  }
}
