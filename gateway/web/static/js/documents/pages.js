// A version's pages on the document's page: the image, and the trusted text beside it.

import { get } from "../core/api.js";
import { fill, h, reveal } from "../core/dom.js";
import { marked } from "../core/format.js";
import { around, holdsCentre } from "../parts/geometry.js";
import { empty } from "../parts/lists.js";
import { Viewer, sheetsOf } from "../parts/viewer.js";
import { termSpans } from "./passage.js";
import { hasImages, imageUrl } from "./states.js";

/** Opens at `start`, a `{fileId, page}`, and outlines `passage` on its page. `place()` tells where the user is now. */
export function showPages(view, version, start, passage) {
  const sheets = sheetsOf(version.files);
  const isAt = (sheet, place) => sheet.fileId === place?.fileId && sheet.page === place.page;
  const viewer = new Viewer(sheets, { onPage: open });
  let current;

  async function pageOf({ fileId, page }) {
    if (version.contentSha256)
      return (await get(`/ingestions/${version.versionId}/pages`, { fileId, page })).files[0].pages[0];
    const file = version.files.find((it) => it.fileId === fileId);
    return { imageUrl: hasImages(file) && imageUrl(version.versionId, fileId, page), lines: null };
  }

  async function open(index) {
    const sheet = (current = sheets[index]);
    const page = await pageOf(sheet);
    if (sheet !== current || !view.scan.contains(viewer.root)) return;
    viewer.show(index, page);
    view.root.classList.toggle("textual", !page.imageUrl);
    if (!page.lines)
      return fill(
        view.lines,
        empty("review", "No trusted text yet", "Text appears here once it is read and, for a scan, reviewed."),
      );
    if (!page.lines.length)
      return fill(
        view.lines,
        empty("file", "No text on this page", "The document is still found by its title and notes."),
      );

    const found = isAt(sheet, passage) && passage.versionId === version.versionId ? passage : null;
    const isIn = (line) =>
      found &&
      (line.box
        ? found.boxes.some((box) => holdsCentre(box, line.box))
        : found.text.includes(line.text) || line.text.includes(found.text));
    const lines = page.lines.map((line) => ({
      ...line,
      isIn: isIn(line),
      spans: isIn(line) ? termSpans(line.text, found.terms) : [],
    }));
    const matched = lines.filter(({ spans }) => spans.length);
    const item = (line) => h(`li.${line.isIn ? "found" : ""}`, h("span", marked(line.text, line.spans)));
    fill(view.lines, h("ol.lines", lines.map(item))).scrollTop = 0;
    if (!found) return;
    viewer.outline([
      { box: found.boxes.length > 0 && around(found.boxes), kind: "passage.current" },
      ...matched.map(({ box }, i) => ({ box, kind: i ? "match" : "match.current" })),
    ]);
    const first = view.lines.querySelector("mark") ?? view.lines.querySelector(".found");
    if (first) requestAnimationFrame(() => reveal(view.lines, first));
  }

  fill(view.scan, viewer.root);
  open(
    Math.max(
      sheets.findIndex((sheet) => isAt(sheet, start)),
      0,
    ),
  );
  return { place: () => current };
}
