// Tells room.py how wide the page is, once a resizing has come to rest.

export default function ({ data, setStateValue }) {
  const page = document.querySelector("[data-testid=stMainBlockContainer] > div");
  let timer;
  const observer = new ResizeObserver(() => {
    const width = page.clientWidth - (page.clientWidth % data.step);
    document.documentElement.classList.toggle("pca-narrow", width < data.narrow);
    clearTimeout(timer);
    if (width !== data.width) timer = setTimeout(() => setStateValue("said", width), 200);
  });
  observer.observe(page);
  return () => observer.disconnect();
}
