// What follows # in the address says which view shows, and with which filters, so Back and reload keep both.

export const given = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null && value !== ""));
export const link = (fields) => `#${given(fields)}`.replace(/^#(\w+)=all\b/, "#$1");
export const go = (fields) => (location.hash = link(fields));
export const redraw = () => dispatchEvent(new Event("hashchange"));

/** A bare word, as in `#jobs`, stands for `jobs=all`. */
export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1).replace(/^(\w+)(&|$)/, "$1=all$2")));

/** Note a change of the view that is showing, without a new step for Back. */
export const amend = (fields) => history.replaceState(null, "", link({ ...here(), ...fields }));
