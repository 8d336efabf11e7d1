// Asks for a bearer token when the endpoint refuses the page, as in a service that has no sessions.

import {useToken} from './api.js';
import {byId} from './dom.js';

const form = byId('token');
const input = form.elements.namedItem('token');

let isGiven = false;
let hasSession = false;

/** Takes why the list of pools was not read, or null if it was. A redirect leads to a login, which takes no token. */
export function offerToken(refusal) {
  hasSession ||= !refusal && !isGiven;
  form.hidden = hasSession || ![401, 403].includes(refusal?.status) || refusal.isRedirect;
}

export function onToken(listener) {
  form.addEventListener('submit', event => {
    event.preventDefault();
    // A token is often copied with its header's word, or with the quotes of its JSON.
    const token = input.value.trim().replace(/^Bearer\s+/i, '').replace(/^"(.*)"$/, '$1');
    input.setCustomValidity(/^[!-~]+$/.test(token) ? '' : 'Paste the token alone. It has no spaces, and only ASCII characters.');
    if (!input.reportValidity()) return;
    isGiven = true;
    useToken(token);
    form.reset();
    listener();
  });
  input.addEventListener('input', () => input.setCustomValidity(''));
}
