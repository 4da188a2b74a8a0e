// URLs are relative, so the page works under any path prefix.
import { $ } from "./dom.js";
import { translated } from "./language.js";

const TOKEN = "hayakoe-token";
let signingIn = null;

function credentials() {
  const token = sessionStorage.getItem(TOKEN);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** Resolves to whether a token was given. Requests that are refused together ask once. */
function signIn() {
  const dialog = $("#sign-in");
  signingIn ??= new Promise((resolve) => {
    dialog.returnValue = "";
    dialog.onclose = () => {
      const form = dialog.querySelector("form");
      if (dialog.returnValue) sessionStorage.setItem(TOKEN, form.elements.token.value.trim());
      form.reset();
      signingIn = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return signingIn;
}

function unreachable(error) {
  throw error?.name === "AbortError" ? error : new Error(translated("unreachable"));
}

async function checked(response) {
  if (response.ok) return response;
  const body = await response.json().catch(() => null); // a proxy's own errors are not JSON
  throw new Error(body?.error?.message ?? `HTTP ${response.status}`);
}

export async function request(method, path, content, signal) {
  const body = content instanceof Blob ? content : JSON.stringify(content);
  const headers = { "Content-Type": "application/json", ...credentials() };
  const response = await fetch(`api/${path}`, { method, headers, body, signal }).catch(unreachable);
  if (response.status === 401 && (await signIn())) return request(method, path, content, signal);
  return checked(response);
}

export const call = async (...details) => (await request(...details)).json();

export const withQuery = (path, query) => `${path}?${new URLSearchParams(query)}`;

/** Yields {samples, sentences} as they arrive, and throws unless the speech ends well. */
export async function* speech(fields, signal) {
  const response = await request("POST", "speech", fields, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part; !(part = await reader.read().catch(unreachable)).done; ) {
    const lines = part.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) {
      const { audio, sentences, error, done } = JSON.parse(line);
      signal.throwIfAborted();
      if (error) throw new Error(error.message);
      if (done) return;
      const bytes = Uint8Array.from(atob(audio), (character) => character.charCodeAt(0));
      yield { samples: new Int16Array(bytes.buffer), sentences };
    }
  }
  unreachable();
}

/** Not by fetch, which cannot tell how much has been sent. */
export async function upload(path, files, onProgress) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  const sending = new XMLHttpRequest();
  sending.open("POST", `api/${path}`);
  for (const header of Object.entries(credentials())) sending.setRequestHeader(...header);
  sending.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  await new Promise((onload, onerror) => Object.assign(sending, { onload, onerror }).send(form))
    .catch(unreachable);
  return (await checked(new Response(sending.response, { status: sending.status }))).json();
}
