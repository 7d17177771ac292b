// What the page needs from the browser's tab, and Streamlit does not offer.

// Streamlit adds a history entry for each new address, which would be one for each step of k.
history.pushState = history.replaceState;

// The second half of a double click would land on whatever the first has put under the pointer.
for (const type of ["mousedown", "click"]) {
  const ignore = (event) => {
    if (event.detail > 1 && event.target.closest("[data-testid=stButton]")) event.stopPropagation();
  };
  document.addEventListener(type, ignore, true);
}

// Streamlit drops text that is too long for its box without a word.
document.addEventListener("input", ({ target }) => {
  const notice = target.closest("[data-testid=stForm]")?.querySelector("[data-longer-than]");
  if (notice) notice.hidden = target.value.length <= notice.dataset.longerThan;
}, true);

document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches(".pca-copy")) return;
  const code = button.closest("[data-testid=stHorizontalBlock]").querySelector("code");
  getSelection().selectAllChildren(code);
  // The clipboard's interface is absent on a plain http:// host.
  await (navigator.clipboard?.writeText(code.textContent) ?? document.execCommand("copy"));
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

// Streamlit mounts a changed chart anew, so naming a point would undo the zoom by which it was found.
let zoom;
new MutationObserver(() => {
  const chart = document.querySelector(".st-key-scores .js-plotly-plot"), id = chart?.layout?.meta?.zoom;
  if (!id || !chart._fullLayout || chart.keepsZoom) return;
  chart.keepsZoom = true;
  if (zoom?.id === id) Plotly.relayout(chart, zoom.ranges);
  chart.on("plotly_relayout", (change) => {
    const { xaxis, yaxis } = chart.layout;
    if (/axis/.test(Object.keys(change))) zoom = { id, ranges: { "xaxis.range": [...xaxis.range], "yaxis.range": [...yaxis.range] } };
  });
}).observe(document.body, { childList: true, subtree: true });

// A browser that blocks storage throws, and its reloads start afresh.
function stored(bookmark) {
  try {
    if (bookmark) sessionStorage.pcaBookmark = JSON.stringify(bookmark);
    return JSON.parse(sessionStorage.pcaBookmark);
  } catch {
    return {};
  }
}

let greeted;

export default function ({ data, setStateValue }) {
  const page = document.documentElement.classList;
  if (data.heard) {
    stored(data.bookmark);
    page.remove("pca-resuming");
  } else if (greeted !== data.bookmark.token) {
    greeted = data.bookmark.token;
    const earlier = stored();
    // The example that the server drew meanwhile must not pass for the visitor's file.
    page.toggle("pca-resuming", Boolean(earlier.file) && earlier.address === data.arrivedAt);
    setStateValue("said", { token: "", ...earlier });
  }
}
