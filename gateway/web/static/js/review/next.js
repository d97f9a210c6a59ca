// Which review comes next.

import { get, url } from "../core/api.js";
import { go } from "../core/router.js";

/** Those that this reviewer has had before them since they last saw the queue. */
export const passed = new Set();

export const deskUrl = (versionId, flagged) => url(`/app/review/${versionId}`, { flagged });

export async function openNext(versionId, flagged) {
  passed.add(versionId);
  let cursor;
  do {
    const listing = await get("/ingestions", { state: "review_required", flagged, cursor });
    const next = listing.items.find((item) => !passed.has(item.versionId));
    if (next) return go(deskUrl(next.versionId, flagged));
    cursor = listing.next;
  } while (cursor);
  return go(url("/app/review", { flagged }));
}
