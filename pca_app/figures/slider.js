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
    paint();
    clearTimeout(timer);
    timer = setTimeout(settle, SETTLE_MS);
  }

  function settle() {
    if (!timer) return;
    timer = clearTimeout(timer);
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

  // The traces are those of spectrum.py, in its order.
  function draw(chart, k, target) {
    if (!chart.clickable) chart.on("plotly_click", ({ points }) => choose(points[0].x));
    chart.clickable = true;
    if (chart.data[0].meta === `${k} ${target}`) return;
    const before = data.marks.filter((n) => n < k), after = data.marks.filter((n) => n > k);
    const of = (values) => (numbers) => numbers.map((n) => values[n - 1]);
    let x, y;
    if (chart.layout.meta.chart === "scree") {
      x = [[...before, k], after];
      y = x.map(of(data.ratios));
      return Plotly.restyle(chart, { x, y, meta: `${k} ${target}` }, [0, 1]);
    }
    x = [target ? [1, data.kept.length] : [], [k, ...after], [...before, k], [k]];
    y = [x[0].map(() => target / 100), ...x.slice(1).map(of(data.kept))];
    Plotly.restyle(chart, {
      x, y,
      meta: `${k} ${target}`,
      name: data.targetName.replace("{}", target),
      text: [null, ...x.slice(1, 3).map(of(data.percents)), [data.labels[k - 1]]],
      textposition: data.sides[k - 1],
    });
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

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
