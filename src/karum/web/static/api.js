// Calls to the server. One that fails throws an error whose message is meant for the user.

async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("karum can’t be reached. Is `karum serve` still running?");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `karum failed (${response.status}); its terminal says why` }));
  throw Object.assign(new Error(error), { status: response.status });
}

const sending = message => ({ method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(message) });

export const get = async (path, query = {}) => (await request(`${path}?${new URLSearchParams(query)}`)).json();

export const post = async (path, message = {}) => (await request(path, sending(message))).json();

export const picture = async query => (await request(`page?${new URLSearchParams(query)}`)).blob();

export const exported = async message => (await request("export", sending(message))).blob();

export async function upload(path, files) {
  const body = new FormData();
  for (const file of files) body.append("file", file, file.name);
  return (await request(path, { method: "POST", body })).json();
}
