// Lists the page's charts with a button for each format. The browser draws the files itself.
(() => {
  const list = document.getElementById("pca-charts");
  const charts = () => [...document.querySelectorAll(".js-plotly-plot")].filter((c) => c.offsetParent);
  const titleOf = (chart) => chart.layout.title.text.replace(/[\x3c]\/?b>/g, "");
  list.replaceChildren();
  for (const title of charts().map(titleOf)) {
    const row = list.appendChild(document.createElement("div"));
    row.appendChild(document.createElement("span")).textContent = title;
    for (const format of ["svg", "png"]) {
      const button = row.appendChild(document.createElement("button"));
      button.textContent = format.toUpperCase();
      button.ariaLabel = `${title} as ${format.toUpperCase()}`;
      button.onclick = async () => {
        const chart = charts().find((candidate) => titleOf(candidate) === title);
        const size = { width: chart.clientWidth, height: chart.clientHeight };
        // The link goes inside the menu, because a click outside would close it.
        const link = row.appendChild(document.createElement("a"));
        link.href = await window.Plotly.toImage(chart, { format, ...size, scale: format === "png" ? 3 : 1 });
        link.download = `${title.toLowerCase().replace(/\W+/g, "-")}.${format}`;
        link.click();
        link.remove();
      };
    }
  }
})();
