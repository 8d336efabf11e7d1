// Addresses within the console.

export const linkTo = name => '#' + encodeURIComponent(name);

/** This one is for other people, so it uses the query: a fragment does not survive a login. */
export const linkToIncident = (pool, incident) => `${location.origin}${location.pathname}?${new URLSearchParams({pool, incident})}`;

/** The `name` of the pool and the `incident` that the page's address asks for. A fragment is the later choice. */
export function linked() {
  const [fragment, query] = [location.hash.slice(1), new URLSearchParams(location.search)];
  if (!fragment) return {name: query.get('pool'), incident: query.get('incident')};
  try {
    return {name: decodeURIComponent(fragment)};
  } catch {
    return {name: fragment};
  }
}
