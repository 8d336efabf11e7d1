// The executors endpoint.

const TIMEOUT_MILLIS = 15000;
const SILENCE = 'The application does not answer.';

/** A request that failed, with the server's sentences if it sent any. The status is 0 if nothing came back. */
class Refusal extends Error {
  constructor(status, message, isRedirect = false) {
    super(message);
    this.status = status;
    this.isRedirect = isRedirect;
  }

  /** Whether the request is known to have had no effect. A proxy's 504 says nothing of that. */
  get isFinal() {
    return this.status >= 400 && this.status < 500;
  }
}

let page = document.body.dataset;
let csrfToken = page.csrfToken;
let bearerToken;
let skew = 0;

/** Sends this token with each request to the endpoint. It is kept nowhere else, so it ends with the page. */
export function useToken(token) {
  bearerToken = token;
}

/** The time by the application's clock, which stamps everything that it records. */
export const serverTime = () => Date.now() + skew;

export async function call(method, path, body) {
  // With X-Requested-With, Spring Security answers a plain 401, and the browser shows no password prompt.
  const headers = {'Accept': 'application/json', 'X-Requested-With': 'XMLHttpRequest'};
  if (bearerToken) headers['Authorization'] = `Bearer ${bearerToken}`;
  if (body) headers['Content-Type'] = 'application/json';
  if (method !== 'GET' && page.csrfHeader) headers[page.csrfHeader] = csrfToken;
  const address = new URL(page.endpoint + path, location.origin + location.pathname);
  const silence = () => {
    throw new Refusal(0, SILENCE);
  };
  const response = await fetch(address, {
    method, headers, body: body && JSON.stringify(body), cache: 'no-store', redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MILLIS),
  }).catch(silence);
  if (response.ok) {
    // The header has whole seconds and is late by the journey, so only a clear difference counts.
    const ahead = Date.parse(response.headers.get('Date')) - Date.now();
    skew = Math.abs(ahead) > 5000 ? ahead : 0;
    return response.json().catch(silence);
  }
  const isRedirect = response.type === 'opaqueredirect';
  const status = isRedirect ? 401 : response.status;
  const errors = (await response.json().catch(() => null))?.errors;
  const fallback = status === 401 || status === 403
    ? `Access was refused (${status}). ${bearerToken ? 'The token has expired, or lacks the right.' : 'If your session has ended, reload the page.'}`
    : `The application answered ${status}.`;
  throw new Refusal(status, errors?.map(error => error.message).join('\n') ?? fallback, isRedirect);
}

export const pathOf = name => '/' + encodeURIComponent(name);

/** Sends a change of a pool, or with `reset` drops its overrides. */
export function send({name, reset, fields}, more) {
  const all = {...fields, ...more};
  return reset ? call('DELETE', `${pathOf(name)}?${new URLSearchParams(all)}`) : call('POST', pathOf(name), all);
}

/** Reads again what the server wrote into this page. A restart may have changed the access and the CSRF token. */
export function rereadPage() {
  // Unlike DOMParser, XMLHttpRequest may parse a document under the page's policy.
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), {responseType: 'document', timeout: TIMEOUT_MILLIS});
    request.onloadend = () => {
      const fresh = request.response?.body.dataset;
      if (!fresh?.endpoint) return reject(new Refusal(request.status, SILENCE));
      page = fresh;
      resolve();
    };
    request.open('GET', location.origin + location.pathname);
    request.setRequestHeader('Cache-Control', 'no-cache');
    request.send();
  });
}

/** Why this page may not write, or null if it may. Only the server knows the user's roles, so a dry run asks it. */
export async function whyReadOnly(name) {
  if (page.writable !== 'true') return 'Writes are closed. management.endpoint.executors.access=unrestricted opens them.';
  // A meta element cannot forbid framing, and a framing page could steal a click.
  if (window.top !== window.self) return 'The console does not write from inside a frame.';
  // Set up for single-page applications, Spring Security wants the token as its cookie has it. That is why scripts may read it.
  const cookie = page.csrfHeader === 'X-XSRF-TOKEN' && document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]*)/)?.[1];
  const tokens = [...cookie ? [cookie] : [], page.csrfToken];
  for (csrfToken of page.csrfOneTry === 'true' ? tokens.slice(0, 1) : tokens) {
    const refusal = await call('POST', pathOf(name), {dryRun: true}).then(() => null, refusal => refusal);
    if (refusal && !refusal.isFinal) throw refusal;
    if (![401, 403, 405].includes(refusal?.status)) return null;
  }
  return 'You may read the pools, but not change them.';
}
