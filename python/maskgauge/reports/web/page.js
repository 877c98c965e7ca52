// The report around the viewer: the worst moments, a chart for each sequence, and tables that sort.

/** The window around a card's objects, with a margin. */
function windowOn(layers, [width, height]) {
  let left = width, right = 0, top = height, bottom = 0;
  for (const runs of [...layers.reference.values(), ...layers.prediction.values()]) {
    forEachRun(runs, (begin, end) => {
      const y = Math.floor(begin / width);
      [left, right] = [Math.min(left, begin - y * width), Math.max(right, end - y * width)];
      [top, bottom] = [Math.min(top, y), Math.max(bottom, y + 1)];
    });
  }
  if (left > right) return { left: 0, top: 0, side: 1 };
  const side = Math.min(1, Math.max((1.2 * (right - left) + 16) / width, (1.2 * (bottom - top) + 16) / height));
  const start = (middle) => Math.min(1 - side, Math.max(0, middle - side / 2));
  return { left: start((left + right) / 2 / width), top: start((top + bottom) / 2 / height), side };
}

async function showCard(figure) {
  const card = data.cards[figure.dataset.card], reel = new Reel(card), canvas = figure.querySelector("canvas");
  const [layers, picture] = await Promise.all([reel.layers(0, 0), reel.picture(0)]);
  const stage = new Stage(canvas, data.colours), view = windowOn(layers, reel.size);
  stage.paint(reel.size, layers, picture);
  new ResizeObserver(() => stage.draw(view, card.lines)).observe(canvas);
  figure.setAttribute("aria-busy", false);
  if (viewer?.places.has(card.name)) {
    const open = () => viewer.reveal(card.name, reel.frames[0], card.method, card.label);
    canvas.addEventListener("click", open);
    canvas.addEventListener("keydown", (event) => event.key === "Enter" && open());
    Object.assign(canvas, { tabIndex: 0, title: "Open in the viewer" });
  }
}

function sortOnClick(table) {
  const names = new Intl.Collator("en", { numeric: true });
  table.tHead.addEventListener("click", (event) => {
    const heading = event.target.closest("th");
    if (!heading) return;
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const each of table.tHead.rows[0].cells) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const rows = [...table.tBodies[0].rows].map((row) => {
      const text = row.cells[heading.cellIndex].textContent;
      return { row, text, number: heading.cellIndex && text ? Number(text) : NaN };
    });
    // Cells without a number go last, in either direction.
    rows.sort((a, b) => isNaN(a.number) - isNaN(b.number) || sign * (a.number - b.number || names.compare(a.text, b.text)));
    table.tBodies[0].append(...rows.map((each) => each.row));
  });
}

document.querySelectorAll("[data-card]").forEach(showCard);
document.querySelectorAll("table.sortable").forEach(sortOnClick);

for (const series of data.charts) {
  const figure = element("figure", "chart", element("figcaption", "", series.name));
  document.getElementById("charts").append(figure);
  figure.classList.toggle("inert", !viewer?.places.has(series.name));
  const pick = (index) => viewer?.reveal(series.name, series.frames[index]);
  new Chart(figure, { ...data.scale, ...series }, data.methods, pick);
}

for (const cell of document.querySelectorAll("table.sequences td:first-child")) {
  if (viewer?.places.has(cell.textContent)) {
    const link = element("a", "", cell.textContent);
    link.href = `#${new URLSearchParams({ sequence: cell.textContent })}`;
    cell.replaceChildren(link);
  }
}
