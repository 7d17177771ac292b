// Works every Copy button. Outside HTTPS there is no clipboard, so the link is selected instead.
window.pcaCopy ??= async ({ target }) => {
  if (!target.matches?.("button.pca-copy")) return;
  const link = target.closest("[data-testid=stHorizontalBlock]").querySelector("code");
  getSelection().selectAllChildren(link);
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(link.textContent);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
};
document.addEventListener("click", window.pcaCopy);
