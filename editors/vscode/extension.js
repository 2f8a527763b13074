// Starts `throwline lsp`, which does all the work.
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

/** @type {LanguageClient | undefined} */
let client;

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = async (context) => {
  const settings = vscode.workspace.getConfiguration('throwline');
  const command = settings.get('path', 'throwline');
  const fileEvents = vscode.workspace.createFileSystemWatcher(
    '**/{*.java,pom.xml,*.gradle,*.gradle.kts,throwline.toml}',
  );
  context.subscriptions.push(fileEvents);
  client = new LanguageClient(
    'throwline',
    { command, args: ['lsp', ...settings.get('arguments', [])] },
    { documentSelector: [{ scheme: 'file', language: 'java' }], synchronize: { fileEvents } },
  );
  try {
    await client.start();
  } catch (error) {
    vscode.window.showErrorMessage(`${command} did not start (${error}). Install it, or set throwline.path.`);
  }
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
