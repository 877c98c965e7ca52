// Reading the masks that the page carries. maskgauge/outlines.hpp describes their form.

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** A track is the lengths of `count` slices, then their outlines, all deflated. */
async function readTrack(base64, count) {
  const stream = new Blob([bytesOf(base64)]).stream();
  const buffer = await new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
  const lengths = new DataView(buffer);
  const slices = [];
  for (let index = 0, start = 4 * count; index < count; index++) {
    const length = lengths.getUint32(4 * index, true);
    slices.push(new Uint8Array(buffer, start, length));
    start += length;
  }
  return slices;
}

/** For each label in a slice, where its runs begin and end in the flattened image. */
function readObjects(bytes, width) {
  let at = 0;
  const whole = () => {
    let number = 0;
    for (let unit = 1; ; unit *= 128) {
      const byte = bytes[at++];
      number += (byte & 127) * unit;
      if (!(byte & 128)) return number;
    }
  };
  const signed = () => {
    const number = whole();
    return number % 2 ? -(number + 1) / 2 : number / 2;
  };
  const objects = new Map();
  while (at < bytes.length) {
    const label = signed(), top = whole(), rows = whole();
    const runs = [], edges = [];
    for (let y = top; y < top + rows; y++) {
      const count = 2 * whole(), asAbove = count === edges.length;
      edges.length = count;
      for (let index = 0; index < count; index++) {
        edges[index] = asAbove ? edges[index] + signed() : (index ? edges[index - 1] : 0) + whole();
        runs.push(y * width + edges[index]);
      }
    }
    objects.set(label, runs);
  }
  return objects;
}

const readPicture = (base64) => base64 && createImageBitmap(new Blob([bytesOf(base64)]));

/** One sequence. Its frames come in parts, of which the last few are kept inflated. */
class Reel {
  static KEPT_TRACKS = 48;
  #tracks = new Map();
  #places;

  constructor(data) {
    Object.assign(this, data);
    this.#places = this.parts.flatMap((part) => part.frames.map((_, index) => [part, index]));
    this.frames = this.parts.flatMap((part) => part.frames);
  }

  #track(part, which) {
    const base64 = part.tracks[which], key = `${this.parts.indexOf(part)} ${which}`;
    if (!this.#tracks.has(key)) {
      if (this.#tracks.size >= Reel.KEPT_TRACKS) this.#tracks.delete(this.#tracks.keys().next().value);
      this.#tracks.set(key, readTrack(base64, part.frames.length));
    }
    return this.#tracks.get(key);
  }

  /** The layers of one method in one frame: objects by label, and perhaps a picture. */
  async layers(frame, method) {
    const [part, index] = this.#places[frame];
    const { differences, ...tracks } = part.panes[method];
    const layers = { difference: await readPicture(differences?.[index]) };
    for (const [name, which] of Object.entries(tracks)) {
      layers[name] = readObjects((await this.#track(part, which))[index], this.size[0]);
    }
    return layers;
  }

  picture(frame) {
    return readPicture(this.pictures?.[frame]);
  }
}
