// The viewer: a sequence to scrub or play, with one method or two side by side.

const data = JSON.parse(document.getElementById("data").textContent);

class Viewer {
  static FRAMES_A_SECOND = 24;
  #drawing = false;
  #stale = false;
  #timer = null;
  #linkTimer = null;

  constructor(root) {
    this.root = root;
    this.control = (name) => root.querySelector(`[name=${name}]`);
    this.places = new Map(data.reels.map((reel, index) => [reel.name, index]));
    this.zoom = new Zoom(() => this.#draw());
    this.panes = [...root.querySelectorAll(".pane")].map((figure, side) => {
      const choice = figure.querySelector("select"), canvas = figure.querySelector("canvas");
      choice.append(...data.methods.map((name, index) => new Option(name, index)));
      choice.value = side;
      choice.addEventListener("change", () => this.#update());
      this.zoom.listen(canvas);
      new ResizeObserver(() => this.#draw()).observe(canvas);
      return { figure, choice, stage: new Stage(canvas, data.colours) };
    });
    const options = data.reels.map((reel, index) => new Option(reel.title, index));
    this.control("sequence").append(...options);
    this.#listen();
    if (!this.#followLink()) this.open(0);
    clearTimeout(this.#linkTimer); // An untouched page keeps its plain address.
  }

  #listen() {
    const on = (name, type, act) => this.control(name).addEventListener(type, act);
    on("sequence", "change", (event) => this.open(Number(event.target.value)));
    on("frame", "input", (event) => this.go(Number(event.target.value)));
    on("show", "change", () => this.#update());
    on("object", "change", () => this.#update());
    on("play", "click", () => this.play(!this.#timer));
    on("back", "click", () => this.step(-1));
    on("forward", "click", () => this.step(1));
    on("in", "click", () => this.zoom.by(1.5));
    on("out", "click", () => this.zoom.by(1 / 1.5));
    addEventListener("hashchange", () => this.#followLink());
    addEventListener("keydown", (event) => this.#press(event));
  }

  #press(event) {
    const { key, target } = event, box = this.root.getBoundingClientRect();
    const isNative = target.matches("select") || (key === " " && target.matches("button, a"));
    if (isNative || event.ctrlKey || event.metaKey || event.altKey) return;
    if (box.bottom < 0 || box.top > innerHeight) return;
    const stride = event.shiftKey ? 10 : 1, show = this.control("show");
    const actions = {
      ArrowLeft: () => this.step(-stride),
      ArrowRight: () => this.step(stride),
      Home: () => this.go(0),
      End: () => this.go(Infinity),
      " ": () => this.play(!this.#timer),
      n: () => this.open(this.index + 1),
      p: () => this.open(this.index - 1),
      "+": () => this.zoom.by(1.5),
      "=": () => this.zoom.by(1.5),
      "-": () => this.zoom.by(1 / 1.5),
      0: () => this.zoom.reset(),
      v: () => {
        show.selectedIndex = (show.selectedIndex + 1) % show.length;
        this.#update();
      },
    };
    if (!Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  }

  /** Opens a sequence at the frame of that name, or else at its worst. */
  open(index, frame) {
    if (!data.reels[index]) return;
    if (index !== this.index) {
      const reel = (this.reel = new Reel(data.reels[(this.index = index)]));
      const objects = reel.labels.map((label) => new Option(data.names[label] ?? `label ${label}`, label));
      this.control("object").replaceChildren(new Option("all objects", ""), ...objects);
      this.control("object").hidden = objects.length < 2;
      this.control("sequence").value = index;
      this.control("frame").max = reel.frames.length - 1;
      this.root.classList.toggle("still", reel.frames.length < 2);
      this.root.style.setProperty("--ratio", reel.ratio);
      this.root.querySelector(".remark").textContent = reel.remarks.join(" ");
      this.chart?.remove();
      const series = { ...data.scale, ...reel, scrubs: true };
      this.chart = new Chart(this.root.querySelector(".chart"), series, data.methods, (at) => this.go(at));
      this.zoom.reset();
    }
    const named = this.reel.frames.indexOf(frame);
    this.go(named < 0 ? this.reel.start : named);
  }

  /** Brings a frame into sight, for the rest of the page. `method` and `label` may be left out. */
  reveal(sequence, frame, method, label) {
    if (!this.places.has(sequence)) return false;
    const onShow = this.panes.some((pane) => Number(pane.choice.value) === method);
    if (method !== undefined && !onShow) this.panes.at(-1).choice.value = method;
    this.open(this.places.get(sequence), frame);
    this.control("object").value = this.reel.labels.includes(label) && this.reel.labels.length > 1 ? label : "";
    this.#update();
    this.root.scrollIntoView();
    this.root.focus({ preventScroll: true });
    return true;
  }

  go(frame) {
    this.frame = Math.max(0, Math.min(this.reel.frames.length - 1, frame));
    this.#update();
  }

  step(frames) {
    this.play(false);
    this.go(this.frame + frames);
  }

  play(playing) {
    clearInterval(this.#timer);
    const advance = () => this.#drawing || this.go((this.frame + 1) % this.reel.frames.length);
    this.#timer = playing ? setInterval(advance, 1000 / Viewer.FRAMES_A_SECOND) : null;
    this.control("play").textContent = playing ? "Pause" : "Play";
  }

  #followLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    if (!link.has("sequence")) return false;
    this.panes.forEach(({ choice }, side) => {
      const method = data.methods.indexOf(link.get(["left", "right"][side]));
      if (method >= 0) choice.value = method;
    });
    const label = link.has("label") ? Number(link.get("label")) : undefined;
    if (this.reveal(link.get("sequence"), link.get("frame") ?? link.get("slice"), undefined, label)) return true;
    if (!this.reel) this.open(0);
    this.root.querySelector(".remark").textContent = `This page does not hold ${link.get("sequence")}.`;
    return true;
  }

  #link() {
    const link = new URLSearchParams({ sequence: this.reel.name, [this.reel.step]: this.reel.frames[this.frame] });
    if (this.control("object").value) link.set("label", this.control("object").value);
    if (data.methods.length > 1) {
      this.panes.forEach(({ choice }, side) => link.set(["left", "right"][side], data.methods[choice.value]));
    }
    return `#${link}`;
  }

  /** Draws one frame at a time. Those that are asked for meanwhile are skipped, but for the last. */
  async #update() {
    this.control("frame").value = this.frame;
    const link = (this.root.querySelector("a.link").href = this.#link());
    clearTimeout(this.#linkTimer);
    this.#linkTimer = setTimeout(() => history.replaceState(null, "", link), 150);
    this.#stale = true;
    if (this.#drawing) return;
    this.#drawing = true;
    this.root.setAttribute("aria-busy", true);
    try {
      while (this.#stale) {
        this.#stale = false;
        await this.#paint(this.reel, this.frame);
      }
    } finally {
      this.#drawing = false;
      this.root.setAttribute("aria-busy", false);
    }
  }

  async #paint(reel, frame) {
    const methods = this.panes.map(({ choice }) => Number(choice.value));
    const loading = methods.map((method) => (reel.faults[method] ? null : reel.layers(frame, method)));
    const [picture, ...layers] = await Promise.all([reel.picture(frame), ...loading]);
    if (reel !== this.reel) return;
    const only = this.control("object").value === "" ? null : Number(this.control("object").value);
    this.panes.forEach(({ figure, stage }, side) => {
      const method = methods[side], score = reel.score ?? data.scale.score;
      stage.paint(reel.size, layers[side] ?? {}, picture, layers[side] ? this.control("show").value : "picture", only);
      figure.querySelector(".key").className = `key m${method}`;
      figure.querySelector(".fault").textContent = reel.faults[method];
      figure.querySelector("output").textContent = score ? `${score} ${numberText(reel.values[method][frame])}` : "";
    });
    this.control("place").textContent = `${reel.step} ${reel.frames[frame]}`;
    this.chart.mark(frame);
    this.#draw();
    this.picture?.close();
    this.picture = picture;
  }

  #draw() {
    this.root.classList.toggle("zoomed", this.zoom.side < 1);
    for (const { stage } of this.panes) stage.draw(this.zoom);
  }
}

const viewer = data.reels.length ? new Viewer(document.getElementById("viewer")) : null;
