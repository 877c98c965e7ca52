// The window onto the frame, which all panes share: wheel, drag and pinch move it.

class Zoom {
  static CLOSEST = 1 / 64;
  left = 0;
  top = 0;
  side = 1;

  constructor(changed) {
    this.changed = changed;
  }

  /** Magnifies about a point of the canvas, and moves by a distance; both are shares of its size. */
  by(factor, [x, y] = [0.5, 0.5], [right, down] = [0, 0]) {
    const side = Math.min(1, Math.max(Zoom.CLOSEST, this.side / factor));
    const within = (start) => Math.min(1 - side, Math.max(0, start));
    this.left = within(this.left + x * (this.side - side) - right * side);
    this.top = within(this.top + y * (this.side - side) - down * side);
    this.side = side;
    this.changed();
  }

  reset() {
    this.by(0);
  }

  listen(canvas) {
    const place = (event) => {
      const box = canvas.getBoundingClientRect();
      return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    };
    canvas.addEventListener("wheel", (event) => {
      if (this.side === 1 && event.deltaY >= 0) return; // The page scrolls on.
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.by(Math.exp(-Math.max(-200, Math.min(200, pixels)) / 300), place(event));
    }, { passive: false });
    canvas.addEventListener("dblclick", (event) => (this.side < 1 ? this.reset() : this.by(3, place(event))));

    const fingers = new Map();
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      fingers.set(event.pointerId, place(event));
    });
    canvas.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      const before = fingers.get(event.pointerId), now = place(event);
      if (!before) return;
      fingers.set(event.pointerId, now);
      const other = [...fingers.values()].find((each) => each !== now);
      const apart = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]);
      if (other) this.by(apart(now) / apart(before) || 1, other);
      else this.by(1, now, [now[0] - before[0], now[1] - before[1]]);
    });
  }
}
