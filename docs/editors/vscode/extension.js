const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  client = new LanguageClient(
    "ccdsl",
    { command: workspace.getConfiguration("ccdsl").get("path"), args: ["lsp"] },
    {
      documentSelector: [
        { language: "ccdsl", scheme: "file" },
        { language: "ccdsl", scheme: "untitled" },
      ],
      synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.ccd") },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
