// Starts `bp lsp`, which does all the work.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start() {
  const command = vscode.workspace.getConfiguration("bp").get("path") || "bp";
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "bp" }));
  client = new LanguageClient("bp", "bp", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    const advice = `Cannot run "${command} lsp". Install bp, or put its full path in the setting bp.path.`;
    vscode.window.showErrorMessage(advice, "Open the setting").then((chosen) => {
      if (chosen) vscode.commands.executeCommand("workbench.action.openSettings", "bp.path");
    });
  }
}

async function stop() {
  if (client?.isRunning()) await client.dispose();
}

async function restart() {
  await stop();
  await start();
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand("bp.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("bp.path")) restart();
    }),
  );
  return start();
};

exports.deactivate = stop;
