// Copying and downloading tables and figures, and printing.

const TYPES = { csv: "text/csv", tex: "application/x-tex", svg: "image/svg+xml", pdf: "application/pdf" };

function contentOf(name, button) {
  if (name.endsWith(".svg")) return new XMLSerializer().serializeToString(button.closest("figure").querySelector("svg"));
  const text = JSON.parse(document.getElementById("files").textContent)[name];
  return name.endsWith(".pdf") ? Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)) : text;
}

for (const button of all("[data-save]")) {
  button.addEventListener("click", () => {
    const name = button.dataset.save;
    const file = new Blob([contentOf(name, button)], { type: TYPES[name.split(".").pop()] });
    make("a", { href: URL.createObjectURL(file), download: name.split("/").pop() }).click();
  });
}

for (const button of all("[data-copy]")) {
  button.addEventListener("click", async () => {
    const said = button.closest(".take").querySelector("output");
    try {
      await navigator.clipboard.writeText(contentOf(button.dataset.copy, button));
      said.value = `Copied as ${button.textContent}.`;
    } catch {
      said.value = "The browser would not copy it. Download it instead.";
    }
  });
}

let folded = [];
addEventListener("beforeprint", () => {
  folded.push(...all("details:not([open])"));
  for (const part of folded) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of folded.splice(0)) part.open = false;
});
