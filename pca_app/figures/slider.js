// Moves the headline, the target and both charts with k. Every number and sentence is in `data`,
// from slider.py. The headline's attributes hold the server's k; a move of ours stands in for that
// until the server has heard it.

const SETTLE_MS = 250; // longer than the gap between repeats of a held key

export default function mount({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".pca-slider");
  root.live ??= start(root);
  return root.live(data, setStateValue);
}

function start(root) {
  const [range, field] = root.querySelectorAll("input");
  const advice = root.querySelector("button");
  let data, report, move, timer, frame, typing, serial = 0;

  function inForce() {
    const headline = document.getElementById("pca-headline");
    if (headline?.dataset.spectrum !== data.spectrum) return null;
    const { k, target, heard } = headline.dataset;
    if (!move || move.table !== data.table || move.serial <= heard) return { headline, k: +k, target };
    const wanted = move.target ? reaching(move.target) : Math.min(move.k, data.kept.length);
    return { headline, k: wanted, target: move.target };
  }

  const reaching = (target) => data.reaches.findIndex((share) => share >= target / 100) + 1;

  function choose(k, target = "") {
    move = { table: data.table, serial: ++serial, k, target };
    clearTimeout(timer);
    timer = setTimeout(settle, SETTLE_MS);
    paint();
  }

  function settle() {
    if (!timer) return;
    timer = clearTimeout(timer);
    paint();
    report?.("said", { ...move, target: move.target / 100 });
  }

  // A share typed as the page shows it means that k, though the share was rounded up.
  function typed() {
    typing ??= inForce()?.k;
    if (!(field.value > 0)) return;
    const target = String(Math.min(field.value, 100)), k = reaching(target);
    const shown = [typing, k, k - 1].find((n) => data.shares[n - 1] === field.value);
    shown ? choose(shown) : choose(k, target);
  }

  function paint() {
    const now = inForce();
    if (!now) return;
    const { headline, k, target } = now, count = data.kept.length;
    write(headline, data.headlines[k - 1]);
    write(root.querySelector("output"), String(k));
    write(advice, data.advice);
    advice.disabled = data.suggested === 0 || data.suggested === k;
    root.dataset.ready = range.max = count;
    range.value = k;
    range.ariaValueText = data.headlines[k - 1];
    range.style.setProperty("--filled", `${(100 * (k - 1)) / (count - 1)}%`);
    if (!typing) field.value = target || data.shares[k - 1];
    for (const chart of document.querySelectorAll(".js-plotly-plot")) {
      if (chart._fullData && chart.layout.meta?.spectrum === data.spectrum) draw(chart, k, target);
    }
  }

  function draw(chart, k, target) {
    if (!chart.clickable) chart.on("plotly_click", ({ points }) => choose(points[0].x));
    chart.clickable = true;
    const meta = `${k} ${target}`;
    if (chart.sketch?.id === meta && timer) return;
    chart.sketch?.remove();
    chart.sketch = null;
    if (chart.data[0].meta === meta) return;
    const traces = tracesFor(chart.layout.meta.chart, k, target);
    if (timer) chart.sketch = Object.assign(sketch(chart, traces), { id: meta });
    else Plotly.restyle(chart, { ...traces, meta }, [...traces.x.keys()]);
  }

  // The leading traces of spectrum.py's figures, as `Plotly.restyle` takes them.
  function tracesFor(chart, k, target) {
    const kept = [...data.marks.filter((n) => n < k), k], rest = data.marks.filter((n) => n > k);
    const of = (values) => (numbers) => numbers.map((n) => values[n - 1]);
    if (chart === "scree") return { x: [kept, rest], y: [kept, rest].map(of(data.ratios)) };
    const line = target ? [1, data.kept.length] : [], curves = [[k, ...rest], kept];
    return {
      x: [line, ...curves, [k]],
      y: [line.map(() => target / 100), ...[...curves, [k]].map(of(data.kept))],
      text: [null, ...curves.map(of(data.percents)), [data.labels[k - 1]]],
      name: data.targetName.replace("{}", target),
      textposition: data.sides[k - 1],
    };
  }

  range.oninput = () => choose(+range.value);
  field.oninput = typed;
  field.onchange = () => { typing = undefined; paint(); };
  advice.onclick = () => choose(data.suggested);
  root.addEventListener("focusout", () => { typing = undefined; paint(); settle(); });

  // Streamlit mounts the headline and the charts at times of its own.
  const watcher = new MutationObserver(() => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(paint);
  });

  return (newData, newReport) => {
    [data, report] = [newData, newReport];
    watcher.observe(document.body, { childList: true, subtree: true });
    paint();
    return () => watcher.disconnect();
  };
}

// Plotly redraws the axes too, which takes longer than a frame. So while k is on the move these plain
// paths stand in for its traces, and slider.css hides those.
function sketch(chart, { x, y, text, textposition }) {
  const { xaxis, yaxis, font } = chart._fullLayout;
  const across = (n) => xaxis._offset + xaxis.d2p(n), up = (share) => yaxis._offset + yaxis.d2p(share);
  const layer = add(chart.querySelector(".gridlayer"), "g", { class: "pca-sketch", fill: "none" });
  chart.data.forEach(({ type, mode, fillcolor, line, marker }, index) => {
    const drawn = chart._fullData[index], shares = y[index] ?? drawn.y;
    const places = Array.from(x[index] ?? drawn.x, (n, i) => [across(n), up(shares[i])]);
    if (!places.length) return;
    const stroke = (d, colour, width, more) => add(layer, "path", { d, stroke: colour, "stroke-width": width, ...more });
    const each = (tail) => places.map((place) => `M${place}${tail}`).join("");
    if (type === "bar") return stroke(each(`V${up(0)}`), marker.color, 0.8 * (across(2) - across(1)));
    const curve = `M${places.join("L")}`;
    if (fillcolor) add(layer, "path", { d: `${curve}V${up(0)}H${places[0][0]}`, fill: fillcolor });
    if (line) stroke(curve, line.color, line.width, { "stroke-dasharray": line.dash ?? "none" });
    if (mode.includes("markers")) stroke(each("h0"), (marker ?? line).color, marker?.size ?? 6, { "stroke-linecap": "round" });
    if (!mode.includes("text")) return;
    const [[left, top]] = places, before = textposition.includes("left");
    const drop = { top: -11, middle: 3, bottom: 18 }[textposition.split(" ")[0]];
    add(layer, "text", {
      x: left + (before ? -9 : 9), y: top + drop, "text-anchor": before ? "end" : "start",
      fill: "currentColor", "font-size": font.size, "font-family": font.family, "font-weight": "bold",
    }).textContent = text[index][0];
  });
  return layer;
}

function add(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
