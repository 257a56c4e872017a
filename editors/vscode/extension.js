// Starts `crowc lsp` for Crow files.
// @ts-check
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  const settings = workspace.getConfiguration("crow");
  client = new LanguageClient(
    "crow",
    "Crow",
    { command: settings.get("path", "crowc"), args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "crow" })),
      initializationOptions: {
        importDirs: settings.get("importDirs", []),
        defines: settings.get("defines", []),
        std: settings.get("std", ""),
      },
    },
  );
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
