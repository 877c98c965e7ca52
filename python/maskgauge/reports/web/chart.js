// A score over time. Pointing at it gives the values, and a click goes to the frame.

function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children); // Strings become text, never markup.
  return made;
}

const numberText = (value) => (value == null ? "–" : String(Number(value.toPrecision(value < 1000 ? 4 : 9))));

class Chart {
  static WIDTH = 1000;
  static HEIGHT = 100;

  /**
   * `series` has `frames` (names), `values` (a list for each method), `least` and `most`. A long one
   * keeps only some frames, and gives their `places` among all.
   */
  constructor(figure, series, methods, pick) {
    const { frames, values, least, most } = series;
    const places = series.places ?? frames.map((_, index) => index);
    this.shares = places.map((place) => (places.length > 1 ? place / places.at(-1) : 0.5));
    const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    svg.setAttribute("viewBox", `0 0 ${Chart.WIDTH} ${Chart.HEIGHT}`);
    svg.setAttribute("preserveAspectRatio", "none");
    values.forEach((line, method) => {
      const path = document.createElementNS(svg.namespaceURI, "path");
      path.setAttribute("class", `m${method}`);
      path.setAttribute("d", this.#path(line, least, most));
      svg.prepend(path);
    });
    this.cursor = element("i", "cursor");
    const pointer = element("i", "pointer"), tip = element("output", "tip");
    const plot = element("div", "plot", svg, this.cursor, pointer, tip);
    const ends = (axis, first, last) => element("small", axis, element("span", "", first), element("span", "", last));
    this.parts = [ends("y", numberText(most), numberText(least)), plot, ends("x", frames[0], frames.at(-1))];
    figure.append(...this.parts);
    this.cursor.hidden = true;

    plot.addEventListener("pointermove", (event) => {
      const index = this.#nearest(event, plot), share = this.shares[index];
      const rows = values.map((line, method) => {
        const name = methods.length > 1 ? [element("i", `key m${method}`), `${methods[method]} `] : [];
        return element("div", "", ...name, element("b", "", numberText(line[index])));
      });
      tip.replaceChildren(`${series.step ?? "frame"} ${frames[index]}`, ...rows);
      pointer.style.left = `${100 * share}%`;
      const room = plot.clientWidth - tip.offsetWidth, beside = share * plot.clientWidth;
      tip.style.left = `${Math.max(0, beside + 10 < room ? beside + 10 : beside - 10 - tip.offsetWidth)}px`;
      if (event.buttons && series.scrubs) pick(index);
    });
    plot.addEventListener("click", (event) => pick(this.#nearest(event, plot)));
  }

  #path(line, least, most) {
    return line.map((value, index) => {
      if (value === null) return "";
      const height = Math.min(1, Math.max(0, (most - value) / (most - least)));
      const point = `${(Chart.WIDTH * this.shares[index]).toFixed(1)} ${(Chart.HEIGHT * height).toFixed(1)}`;
      return line[index - 1] == null ? `M${point}l0 0` : `L${point}`;
    }).join("");
  }

  #nearest(event, plot) {
    const box = plot.getBoundingClientRect(), share = (event.clientX - box.left) / box.width;
    const { shares } = this, after = shares.findIndex((each) => each >= share);
    if (after <= 0) return after ? shares.length - 1 : 0;
    return shares[after] - share < share - shares[after - 1] ? after : after - 1;
  }

  mark(index) {
    this.cursor.hidden = false;
    this.cursor.style.left = `${100 * this.shares[index]}%`;
  }

  remove() {
    for (const part of this.parts) part.remove();
  }
}
