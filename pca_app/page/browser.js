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
