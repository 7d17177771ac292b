// Lists the page's charts with a button for each format. The browser draws the files itself, with
// the template `paper` in place of the page's theme.
const PIXELS = 2100; // two columns of a journal at 300 dpi
const LEAST_WIDTH = 600; // so that its text is about 10 points there
const PICTURES = ["heatmap", "scatter3d"]; // what Plotly cannot draw as vectors

const list = document.getElementById("pca-charts");
const charts = () => [...document.querySelectorAll(".js-plotly-plot")].filter((c) => c.offsetParent);
const titleOf = (chart) => chart.layout.title.text.replace(/[\x3c]\/?b>/g, "");

function imageOf(chart, format) {
  const width = Math.max(chart.clientWidth, LEAST_WIDTH);
  const layout = { ...chart.layout, template: paper, sliders: [], selections: [] };
  const data = chart.data.map((trace) => ({ ...trace, selectedpoints: null }));
  const scale = format === "png" ? PIXELS / width : 1;
  return window.Plotly.toImage({ data, layout }, { format, width, height: chart.clientHeight, scale });
}

list.replaceChildren();
list.parentElement.hidden = charts().length === 0;
for (const shown of charts()) {
  const title = titleOf(shown), row = list.appendChild(document.createElement("div"));
  row.appendChild(document.createElement("span")).textContent = title;
  for (const format of shown.data.some(({ type }) => PICTURES.includes(type)) ? ["png"] : ["svg", "png"]) {
    const button = row.appendChild(document.createElement("button"));
    button.textContent = format.toUpperCase();
    button.ariaLabel = `${title} as ${format.toUpperCase()}`;
    button.onclick = async () => {
      // The link goes inside the menu, because a click outside would close it.
      const link = row.appendChild(document.createElement("a"));
      link.href = await imageOf(charts().find((chart) => titleOf(chart) === title), format);
      link.download = `${title.toLowerCase().replace(/\W+/g, "-")}.${format}`;
      link.click();
      link.remove();
    };
  }
}
