// Talks to `bp view`.

const POLL_MILLISECONDS = 300;

async function json(response) {
  if (!response.ok) throw new Error((await response.text()) || response.statusText);
  return response.json();
}

export const post = (path, body) =>
  fetch(path, { method: "POST", body: JSON.stringify(body) }).then(json);

/** Calls `onSave` with each version of the model, and `onLost` while the server is away. */
export async function follow(onSave, onLost) {
  for (let revision = ""; ;) {
    const snapshot = await fetch(`model?unless=${revision}`)
      .then(json)
      .catch(() => undefined);
    if (snapshot === undefined) {
      revision = "";
      onLost();
    } else if (snapshot) {
      revision = snapshot.revision;
      onSave(snapshot);
    }
    await new Promise((wake) => setTimeout(wake, POLL_MILLISECONDS));
  }
}

/**
 * Wraps `job` so that one runs at a time, however fast it is called, and the last call always runs.
 * The job gets a function that says whether it has been overtaken.
 */
export function lastWins(job) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await job(() => isWanted);
      }
    } finally {
      isRunning = false;
    }
  };
}
