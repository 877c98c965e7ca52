// The monitor's page around the viewer: a picture of each moment, and a chart for each sequence.

async function showMoment(figure) {
  const name = figure.dataset.reel;
  if (!viewer?.places.has(name)) return;
  const reel = new Reel(data.reels[viewer.places.get(name)]), canvas = element("canvas", "");
  figure.style.setProperty("--ratio", reel.ratio);
  figure.prepend(canvas);
  const [layers, picture] = await Promise.all([reel.layers(reel.start, 0), reel.picture(reel.start)]);
  const stage = new Stage(canvas, data.colours);
  stage.paint(reel.size, layers, picture, "prediction");
  new ResizeObserver(() => stage.draw({ left: 0, top: 0, side: 1 })).observe(canvas);
  canvas.addEventListener("click", () => viewer.reveal(name));
  canvas.addEventListener("keydown", (event) => event.key === "Enter" && viewer.reveal(name));
  Object.assign(canvas, { tabIndex: 0, title: "Open in the viewer" });
}

document.querySelectorAll("[data-reel]").forEach(showMoment);

for (const series of data.charts) {
  const figure = element("figure", "chart inert", element("figcaption", "", series.name));
  document.getElementById("charts").append(figure);
  new Chart(figure, { ...data.scale, ...series }, data.methods, () => {});
}
